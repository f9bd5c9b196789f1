// Stores long texts that mostly repeat each other, as the requests of a conversation do. A text is cut into pieces, and
// the pieces are gathered into a tree of lists. The content decides where a piece or a list ends, so a change anywhere,
// a trimmed start included, adds only the changed pieces and the few lists above them.
import { startSha256 } from '../../core/hash.ts';
import { slicesOf } from '../../core/slices.ts';

/** In JSON, this stands between the objects of a list: between messages, parts and tools. */
const BOUNDARY = ',{"';
/** A shorter piece would cost more in rows than it can save. */
const MIN_PIECE_CHARS = 300;
/** The characters before a boundary that decide whether it is an anchor, as one in sixteen is. */
const ANCHOR_CHARS = 64;
/** A row holds 2 MB, and a UTF-16 unit takes at most three bytes. */
const MAX_PIECE_CHARS = 500_000;
const DIGEST_CHARS = 22;
/** A list ends after one digest in eight. */
const LIST_ENDS = /^[A-H]/;
const MAX_LIST_ITEMS = 64;

interface Piece {
  digest: string;
  body: string;
  items?: Piece[];
}

const digestOf = (kind: string, body: string) =>
  startSha256().update(kind).update(body).digest('base64url').slice(0, DIGEST_CHARS);

/**
 * Whether a piece ends at this boundary however short it is. Without such places, short messages would all be cut
 * differently once the first of them has been trimmed.
 */
function isAnchor(text: string, at: number): boolean {
  let hash = 0;
  for (let back = Math.max(0, at - ANCHOR_CHARS); back < at; back++)
    hash = Math.imul(hash ^ text.charCodeAt(back), 0x9e3779b1);
  return hash >>> 28 === 0;
}

function endOfPiece(text: string, start: number): number {
  for (let at = text.indexOf(BOUNDARY, start + 1); at >= 0; at = text.indexOf(BOUNDARY, at + 1))
    if (at - start >= MIN_PIECE_CHARS || isAnchor(text, at)) return at;
  return text.length;
}

function* cut(text: string): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const end = endOfPiece(text, start);
    yield* slicesOf(text.slice(start, end), MAX_PIECE_CHARS);
    start = end;
  }
}

function listOf(items: Piece[]): Piece {
  const body = items.map(({ digest }) => digest).join('');
  return { digest: digestOf('list', body), body, items };
}

function treeOf(level: Piece[]): Piece {
  if (level.length < 2) return level[0] ?? listOf([]);
  const lists: Piece[][] = [[]];
  for (const piece of level) {
    const open = lists.at(-1) as Piece[];
    open.push(piece);
    if (open.length >= MAX_LIST_ITEMS || (open.length > 1 && LIST_ENDS.test(piece.digest))) lists.push([]);
  }
  return treeOf(lists.filter(({ length }) => length > 0).map(listOf));
}

/** Gives the digest to read the text by. One that `repeats` nothing is stored in as few rows as it can be. */
export function writeText(sql: SqlStorage, holder: string, text: string, { repeats = true } = {}): string {
  function write({ digest, body, items }: Piece): void {
    const insert = 'insert or ignore into pieces (holder, digest, isList, body) values (?, ?, ?, ?)';
    // A list that is there already has all its items.
    if (sql.exec(insert, holder, digest, items ? 1 : 0, body).rowsWritten > 0) items?.forEach(write);
  }
  const bodies = repeats ? cut(text) : slicesOf(text, MAX_PIECE_CHARS);
  const root = treeOf(Array.from(bodies, (body) => ({ digest: digestOf('text', body), body })));
  write(root);
  return root.digest;
}

export function readText(sql: SqlStorage, holder: string, digest: string): string {
  const select = 'select isList, body from pieces where holder = ? and digest = ?';
  const { isList, body } = sql.exec<{ isList: number; body: string }>(select, holder, digest).one();
  return isList ? Array.from(slicesOf(body, DIGEST_CHARS), (item) => readText(sql, holder, item)).join('') : body;
}
