import { ChartBarStacked, MessageSquare, RotateCcw, WandSparkles } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import type { Selection } from '../../client/index.ts';
import type { Answer } from '../../schemas/conversation.ts';
import type { TurnAnswer } from '../../schemas/turn.ts';
import { useMe } from '../api/identity.ts';
import { useMay } from '../api/may.ts';
import { change, client, MODEL_TIMEOUT_MS } from '../api/queries.ts';
import { ReviewDialog } from '../review/review-dialog.tsx';
import { sessionHref, sessionPath } from '../sessions/address.ts';
import { Composer } from '../sessions/composer.tsx';
import { Composition } from '../sessions/composition.tsx';
import { type Outgoing, outgoing, randomId } from '../sessions/outgoing.ts';
import { Transcript } from '../sessions/transcript.tsx';
import { turnHref } from '../turns/address.ts';
import { Button } from '../ui/button.tsx';
import { CodeBlock } from '../ui/code-block.tsx';
import { pretty } from '../ui/format.ts';
import { Panel } from '../ui/page.tsx';
import { Empty, Failure, Notice, Warnings } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { assemble, isUnreachableModel, modelOf } from './assemble.ts';
import { confirmMessage, readPlayground, updatePlayground, usePlayground } from './store.ts';
import { useConversation } from './use-conversation.ts';

const NO_MODEL =
  'No model is set, so nothing is sent. To chat, name an alias or PROVIDER:MODEL above, in a layer’s config or in FOREWORD_DEFAULT_MODEL.';

interface Props {
  selection: Selection;
  /** Names the selection as it was chosen, without the sample values, which arrive later. */
  selectionKey: string;
  /** It may lag behind the selection, so a conversation's first message looks the model up again. */
  configuredModel?: string | null;
}

const setText = (text: string) => updatePlayground({ text });

export function Chat({ selection, selectionKey, configuredModel }: Props) {
  const me = useMe();
  const { readTurns } = useMay();
  const model = selection.model ?? configuredModel ?? me.default_model;
  const { text, session: kept, unconfirmed } = usePlayground();
  const session = kept?.selectionKey === selectionKey ? { owner: me.owner, id: kept.id } : undefined;
  const [unsent, setUnsent] = useState<TurnAnswer & { why: string }>();
  const [enhancing, setEnhancing] = useState(false);

  async function ask(message: Outgoing): Promise<Answer> {
    const address = session ?? { owner: me.owner, id: `playground-${randomId()}` };
    if (!session) await client.request('PUT', sessionPath(address), { body: selection });
    updatePlayground({ session: { id: address.id, selectionKey } });
    return change('POST', `${sessionPath(address)}/messages`, { body: message, timeoutMs: MODEL_TIMEOUT_MS });
  }
  const send = useAction(async (said: string) => {
    const message = outgoing(said, readPlayground().unconfirmed);
    updatePlayground({ unconfirmed: message });
    const current = session ? model : ((await modelOf(selection)) ?? me.default_model);
    const show = async (why: string) => setUnsent({ ...(await assemble(selection, said, current)), why });
    if (!session && !current) return void (await show(NO_MODEL));
    try {
      const { warnings } = await ask(message);
      setUnsent(undefined);
      confirmMessage(message);
      return warnings;
    } catch (error) {
      if (!isUnreachableModel(error)) throw error;
      await show((error as Error).message);
    }
  });
  const conversation = useConversation(session, send.busy);
  const { messages } = conversation;
  const report = unsent?.report ?? conversation.report;
  const busy = send.busy || conversation.isAnswering;

  const actions = session && (
    <>
      <Link className="small" href={sessionHref(session)}>
        Open the session
      </Link>
      <Button compact icon={RotateCcw} disabled={send.busy} onClick={() => updatePlayground({ session: undefined })}>
        Start again
      </Button>
    </>
  );
  return (
    <div className="columns">
      <Panel flush title={model && !unsent ? model : 'Assembled request'} actions={actions}>
        <Transcript messages={messages} selection={selection} address={session} onReply={busy ? undefined : send.run}>
          <Failure error={conversation.error} />
          {conversation.drifted && (
            <Notice>The layers have changed since this conversation began. Start again to use them.</Notice>
          )}
          <Warnings warnings={send.result ?? []} />
          {unsent && <Notice>{unsent.why}</Notice>}
          {unsent?.turn && readTurns && <Link href={turnHref(unsent.turn)}>Open the recorded request</Link>}
          {unsent && <CodeBlock label="What the model would get" text={pretty(unsent.request)} />}
          {!unsent && !messages.length && (
            <Empty icon={MessageSquare} title="Write as a user would">
              {model
                ? 'The model answers with this selection’s prompt.'
                : 'With no model set, you see the request that would be sent.'}
            </Empty>
          )}
        </Transcript>
        <Composer
          label="Message"
          text={text}
          busy={busy}
          error={unconfirmed && send.error}
          onChange={setText}
          onSend={() => send.run(text)}
        >
          <Button look="quiet" icon={WandSparkles} disabled={!text.trim()} onClick={() => setEnhancing(true)}>
            Enhance
          </Button>
        </Composer>
      </Panel>
      {report ? (
        <Composition report={report} address={unsent ? undefined : session} />
      ) : (
        <Panel flush title="Context composition">
          <Empty icon={ChartBarStacked} title="Nothing sent yet">
            After each message, see what filled the window and whether the cache held.
          </Empty>
        </Panel>
      )}
      {enhancing && <ReviewDialog text={text} onApply={setText} onClose={() => setEnhancing(false)} />}
    </div>
  );
}
