import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';

/** The parts of `wrangler.toml` that serving and deploying read. */
export interface WranglerConfig {
  name: string;
  account_id?: string;
  vars?: Record<string, unknown>;
  main: string;
  base_dir: string;
  compatibility_date: string;
  compatibility_flags: string[];
  d1_databases: { binding: string; database_name: string; database_id?: string; migrations_dir: string }[];
  kv_namespaces: { binding: string; id?: string }[];
  r2_buckets?: { binding: string; bucket_name: string; jurisdiction?: string }[];
  durable_objects: { bindings: { name: string; class_name: string }[] };
}

export function readWranglerConfig(root: string): WranglerConfig {
  return parse(readFileSync(join(root, 'wrangler.toml'), 'utf8')) as unknown as WranglerConfig;
}
