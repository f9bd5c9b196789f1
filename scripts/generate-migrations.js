// Writes a migration for each database whose Drizzle schema changed. `npm run migrations -- NAME` names it.
import { execFileSync } from 'node:child_process';
import { root } from './build/sources.js';

// `migrations/session` is not listed. It records what objects of 0.1.0 ran, and equals the first migrations of those two sets.
const DATABASES = [
  { schema: 'src/storage/schema/*.ts', out: 'migrations/d1', flags: [] },
  ...['session', 'conversation'].map((tables) => ({
    schema: `src/storage/session-schema/${tables}.ts`,
    out: `migrations/object/${tables}`,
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
