import { stemmer } from 'stemmer';
import stopWords from './stop-words.json';

/** A longer query is searched by this many of its different terms, from its start. */
const MAX_QUERY_TERMS = 200;
/** The English list of NLTK's Stopwords Corpus, unchanged. It comes from the Snowball project (BSD licence). */
const STOP_WORDS = new Set(stopWords);
/** Scripts without spaces between words. Korean has spaces, but joins its particles to the word before. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}ー\p{sc=Hang}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmr}\p{sc=Mymr}]+/gu;
const WORD = /[\p{L}\p{M}\p{N}]+/gu;
const CASE_CHANGE = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu;

/** A camelCase name counts whole too, so that "paypal" finds "PayPal". */
function withParts(word: string): string {
  const parts = word.replace(CASE_CHANGE, ' ');
  return parts === word ? word : `${word} ${parts}`;
}

/** Each pair of neighbouring characters, and each Chinese character too, since one alone may be a word. */
function pairsOf(run: string): string {
  const chars = [...run];
  const pairs = chars.slice(1).map((char, at) => chars[at] + char);
  const singles = chars.filter((char) => chars.length === 1 || /\p{sc=Han}/u.test(char));
  return ` ${[...pairs, ...singles].join(' ')} `;
}

function wordsOf(text: string): string[] {
  const spaced = text
    .normalize('NFKD')
    .replace(/(?<=\p{sc=Latin})\p{M}+/gu, '')
    .normalize('NFC')
    .replace(WORD, withParts)
    .toLowerCase()
    .replace(UNSPACED, pairsOf);
  return spaced.match(WORD) ?? [];
}

/** What a text is ranked by: its words without case, accents, English endings or English stop words. */
export const termsOf = (text: string): string[] =>
  wordsOf(text)
    .filter((word) => !STOP_WORDS.has(word))
    .map(stemmer);

/** The same with the stop words, each once, for a search that must find every word that it is given. */
export const allTermsOf = (text: string): string[] => [...new Set(wordsOf(text))].map(stemmer);

export const queryTermsOf = (query: string) => [...new Set(termsOf(query))].slice(0, MAX_QUERY_TERMS);
