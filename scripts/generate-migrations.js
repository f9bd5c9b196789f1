// Writes a migration for each database whose Drizzle schema changed. `npm run migrations -- NAME` names it.
import { execFileSync } from 'node:child_process';
import { root } from './build/sources.js';

// `migrations/session` and `migrations/object/session` are not listed. They record the tables that older sessions have.
const DATABASES = [
  { schema: 'src/storage/schema/*.ts', out: 'migrations/d1', flags: [] },
  ...Object.entries({ session: 'requests', conversation: 'conversation' }).map(([tables, folder]) => ({
    schema: `src/storage/session-schema/${tables}.ts`,
    out: `migrations/object/${folder}`,
    flags: ['--driver=durable-sqlite'],
  })),
  { schema: 'src/storage/person/schema/*.ts', out: 'migrations/object/person', flags: ['--driver=durable-sqlite'] },
  { schema: 'src/storage/records/schema.ts', out: 'migrations/object/records', flags: ['--driver=durable-sqlite'] },
];

const name = process.argv[2] ? [`--name=${process.argv[2]}`] : [];
for (const { schema, out, flags } of DATABASES) {
  const args = ['generate', '--dialect=sqlite', `--schema=${schema}`, `--out=${out}`, ...flags, ...name];
  execFileSync(process.execPath, ['node_modules/drizzle-kit/bin.cjs', ...args], { cwd: root, stdio: 'inherit' });
}
