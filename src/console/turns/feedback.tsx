import { ThumbsDown, ThumbsUp } from 'lucide-react';
import { useState } from 'react';
import { turnPath } from '../../client/routes.ts';
import type { Feedback, TurnSummary } from '../../schemas/record.ts';
import { change } from '../api/queries.ts';
import { Badge } from '../ui/badge.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { SelectField, TextArea } from '../ui/fields.tsx';
import { Notice } from '../ui/states.tsx';

const SCORES = [
  ['-1', 'Negative'],
  ['1', 'Positive'],
] as const;

export function FeedbackBadge({ feedback }: { feedback: Feedback | null }) {
  if (!feedback) return null;
  const isPositive = feedback.score > 0;
  return (
    <Badge tone={isPositive ? 'good' : 'bad'} icon={isPositive ? ThumbsUp : ThumbsDown} title={feedback.comment}>
      {isPositive ? 'Positive' : 'Negative'}
    </Badge>
  );
}

export function FeedbackDialog({ turn: { id, feedback }, onClose }: { turn: TurnSummary; onClose(): void }) {
  const [score, setScore] = useState(String(feedback?.score ?? -1));
  const [comment, setComment] = useState(feedback?.comment ?? '');
  const body = { score: Number(score), comment: comment.trim() || undefined };
  return (
    <FormDialog
      title="Score this answer"
      submit="Save"
      onSubmit={() => change('POST', `${turnPath(id)}/feedback`, { body })}
      onClose={onClose}
    >
      <SelectField label="Score" options={SCORES} value={score} onChange={setScore} />
      <TextArea label="Comment" maxLength={2000} value={comment} onChange={setComment} />
      {feedback && <Notice>A turn has one score, so this replaces the one that it has, whoever gave it.</Notice>}
    </FormDialog>
  );
}
