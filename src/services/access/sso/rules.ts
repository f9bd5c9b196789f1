import { ForewordError } from '../../../core/errors.ts';
import type { PageQuery } from '../../../schemas/common.ts';
import type { Grant, RulePage, RuleSubject, SignInRule } from '../../../schemas/sign-in.ts';
import { deleteRule, type RuleRow, readRules, writeRule } from '../../../storage/sign-in-rules.ts';
import { pageByName } from '../../runtime/paging.ts';
import { recheckedByName } from '../../runtime/recheck.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { auditEntry } from '../audit.ts';
import type { Principal } from '../permissions.ts';
import { isSsoEnabled } from './enabled.ts';

const MAX_RULES = 500;
const D1_TIMEOUT_MS = 400;

const toRule = ({ projects, ...rule }: RuleRow): SignInRule => ({ ...rule, projects: projects ?? undefined });
const idOf = ({ kind, name }: RuleSubject) => `${kind}/${name}`;

const rules = recheckedByName(async ({ d1 }) => (await readRules(d1)).map(toRule), D1_TIMEOUT_MS);

export const currentRules = (runtime: Runtime) => rules.get(runtime, 'all');

export async function listRules(runtime: Runtime, page: PageQuery): Promise<RulePage> {
  const all = (await readRules(runtime.d1)).map((row) => ({ name: idOf(row), rule: toRule(row) }));
  const { items, next_cursor } = pageByName(all, page);
  return { enabled: isSsoEnabled(runtime.settings), rules: items.map(({ rule }) => rule), next_cursor };
}

export async function saveRule(runtime: Runtime, principal: Principal, subject: RuleSubject, grant: Grant) {
  const stored = await readRules(runtime.d1);
  const created = !stored.some((row) => idOf(row) === idOf(subject));
  if (created && stored.length >= MAX_RULES) {
    throw new ForewordError('too_large', `There may be ${MAX_RULES} sign-in rules. Delete one, or use groups.`);
  }
  const row = { ...subject, role: grant.role, projects: grant.projects ?? null };
  const action = created ? 'sign_in_rule.create' : 'sign_in_rule.update';
  await writeRule(runtime.d1, row, auditEntry(runtime, principal, { action, target: idOf(row), detail: grant }));
  rules.forget(runtime, 'all');
  return { created, rule: toRule(row) };
}

export async function removeRule(runtime: Runtime, principal: Principal, subject: RuleSubject): Promise<void> {
  const target = idOf(subject);
  const row = (await readRules(runtime.d1)).find((other) => idOf(other) === target);
  if (!row) throw new ForewordError('not_found', `There is no rule for ${target}. GET /v1/sign-in-rules lists them.`);
  await deleteRule(runtime.d1, row, auditEntry(runtime, principal, { action: 'sign_in_rule.delete', target }));
  rules.forget(runtime, 'all');
}
