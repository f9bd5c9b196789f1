import { useState } from 'react';
import { Button } from './button.tsx';
import { count } from './format.ts';

const MAX_SHOWN_CHARS = 100_000;

/** The start of a text, and a button for the rest. Laying out megabytes unasked would freeze the page. */
export function LongText({ text, limit = MAX_SHOWN_CHARS }: { text: string; limit?: number }) {
  const [isWhole, setWhole] = useState(false);
  if (text.length <= limit) return text;
  return (
    <>
      {isWhole ? text : `${text.slice(0, limit).toWellFormed()}…`}{' '}
      <Button compact onClick={() => setWhole(!isWhole)}>
        {isWhole ? 'Show less' : `Show all ${count(text.length)} characters`}
      </Button>
    </>
  );
}
