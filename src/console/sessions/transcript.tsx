import { type ReactNode, useEffect, useRef } from 'react';
import { Link } from 'wouter';
import type { Selection } from '../../client/index.ts';
import type { Card } from '../../schemas/card.ts';
import type { TranscriptMessage } from '../../schemas/conversation.ts';
import { useMay } from '../api/may.ts';
import { CardView } from '../cards/card-view.tsx';
import { CaseButton } from '../evals/case-button.tsx';
import { caseOfAnswer } from '../evals/cases.ts';
import { turnHref } from '../turns/address.ts';
import { FeedbackBadge } from '../turns/feedback.tsx';
import { Badge } from '../ui/badge.tsx';
import { Time } from '../ui/time.tsx';
import type { SessionAddress } from './address.ts';
import { ApprovalView } from './approval-view.tsx';
import { FileView } from './file-view.tsx';
import './sessions.css';

const WRITERS = { model: 'Assistant', operator: 'Operator', foreword: 'Foreword' };

interface Props {
  messages: TranscriptMessage[];
  selection?: Selection;
  /** The session, for deciding its approvals and reading its files. */
  address?: SessionAddress;
  onReply?(text: string): void;
  /** What stands after the messages. */
  children?: ReactNode;
}

export function Transcript({ messages, selection, address, onReply, children }: Props) {
  const log = useRef<HTMLDivElement>(null);
  const { readTurns } = useMay();
  const length = messages.length;
  useEffect(() => {
    if (length) log.current?.scrollTo({ top: log.current.scrollHeight });
  }, [length]);
  return (
    <div ref={log} className="transcript" role="log" aria-label="Messages" tabIndex={0}>
      {messages.map(
        (
          {
            id,
            role,
            by = 'model',
            author,
            model,
            text,
            citations,
            cards,
            files,
            delivery,
            approval,
            turn,
            score,
            created_at,
          },
          at,
        ) => (
          <div key={`${role} ${id}`} className="message" data-role={role}>
            <div className="row small muted">
              <strong>{role === 'user' ? (author ?? 'User') : WRITERS[by]}</strong>
              {model && <span className="answered-by">{model}</span>}
              <Time at={created_at} />
              {delivery === 'sending' && <Badge tone="warn">Not sent yet</Badge>}
              {delivery === 'failed' && <Badge tone="bad">Not delivered</Badge>}
              {score && <FeedbackBadge feedback={{ score: score > 0 ? 1 : -1 }} />}
              {turn && readTurns && <Link href={turnHref(turn)}>What the model saw</Link>}
              {selection && role === 'assistant' && by !== 'foreword' && messages[at - 1]?.role === 'user' && (
                <CaseButton label="Make a case" selection={selection} build={() => caseOfAnswer(messages, at)} />
              )}
            </div>
            {address && files?.map((file) => <FileView key={file.id} file={file} address={address} />)}
            {text && (
              <p className="bubble prose" dir="auto">
                {text}
              </p>
            )}
            {citations.length > 0 && (
              <div className="row small muted wrap-badges">
                Sources
                {citations.map((source) => (
                  <Badge key={source}>{source}</Badge>
                ))}
              </div>
            )}
            {(cards as Card[]).map((card) => (
              <CardView key={card.id} card={card} onReply={onReply} />
            ))}
            {approval && address && <ApprovalView approval={approval} address={address} />}
          </div>
        ),
      )}
      {children}
    </div>
  );
}
