const formatter = (options: Intl.NumberFormatOptions) => new Intl.NumberFormat('en', options).format;

export const count = formatter({});
export const brief = formatter({ notation: 'compact', maximumFractionDigits: 1 });
/** For someone else's figures, which must not be rounded. Fifteen digits leave out only floating-point noise. */
export const exact = formatter({ maximumSignificantDigits: 15 });

const compact = formatter({ notation: 'compact', maximumSignificantDigits: 3 });
const scientific = formatter({ notation: 'scientific', maximumSignificantDigits: 3 });
/** A number of any size that fits beside a chart's axis. */
export const axisNumber = (value: number) =>
  value !== 0 && (Math.abs(value) < 0.001 || Math.abs(value) >= 1e15) ? scientific(value) : compact(value);

export const signed = formatter({ signDisplay: 'exceptZero' });
export const percent = formatter({ style: 'percent', maximumFractionDigits: 1 });

const cents = formatter({ style: 'currency', currency: 'USD' });
const fractions = formatter({ style: 'currency', currency: 'USD', maximumSignificantDigits: 2 });
export const dollars = (amount: number) => (amount > 0 && amount < 0.1 ? fractions(amount) : cents(amount));
export const price = (cost: number | null) => (cost === null ? 'No price' : dollars(cost));

export const plural = (amount: number, noun: string) => `${count(amount)} ${noun}${amount === 1 ? '' : 's'}`;

/** `operating_rules` becomes "Operating rules". */
export const sentenceCase = (name: string) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll(/[_-]/g, ' ');

export const pretty = (value: unknown) => JSON.stringify(value, null, 2);

/** The items of a list typed with commas. */
export const commaList = (text: string) =>
  text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
