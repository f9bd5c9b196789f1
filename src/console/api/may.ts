import type { Identity } from '../../schemas/key.ts';
import { hasRole } from '../../schemas/roles.ts';
import { useMe } from './identity.ts';

/** What the console may offer to whoever is signed in. The server checks again. */
export function rightsOf(me: Identity) {
  const edit = hasRole(me, 'editor');
  const call = hasRole(me, 'caller') && !me.tenant;
  const operate = hasRole(me, 'operator');
  const isOwnerOrOperator = (owner: string) => operate || owner === me.owner;
  return {
    /** Keys, bots, providers, integrations and the audit log. */
    administer: hasRole(me, 'admin'),
    /** Layers and their history. A tenant's key reads nothing else. */
    readLayers: hasRole(me, 'viewer'),
    /** Also prompts, labels, evals and usage. */
    read: hasRole(me, 'viewer') && !me.tenant,
    edit,
    /** Without a project: what belongs to the whole store. */
    editIn: (project: string | null | undefined) => edit && (!me.projects || me.projects.includes(project ?? '')),
    /** Open sessions of its own, and call models. */
    call,
    /** Take over any owner's conversation, decide approvals, and manage people. */
    operate,
    /** Every owner's recorded turns. */
    readTurns: (edit && !me.tenant) || operate,
    /** Rebase or delete a session. */
    changeSessionOf: (owner: string) => call && isOwnerOrOperator(owner),
    /** Turn blocks may hold a person's memories. */
    readTurnBlocksOf: isOwnerOrOperator,
    allProjects: !me.projects && !me.tenant,
  };
}

export type Rights = ReturnType<typeof rightsOf>;

/** `useMay().editIn(suite.project) && <Button>Run</Button>` */
export const useMay = () => rightsOf(useMe());
