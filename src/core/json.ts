/** A JSON object. */
export type Json = Record<string, unknown>;

export const isJson = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Providers' JSON is not ours to validate: what is not an object reads as an empty one. */
export const asJson = (value: unknown): Json => (isJson(value) ? value : {});

export const objectsIn = (value: unknown): Json[] => (Array.isArray(value) ? value.filter(isJson) : []);

/** Undefined for a text that is not JSON. */
export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Every string among a value's leaves, in order. */
export function stringsIn(value: unknown, strings: string[] = []): string[] {
  if (typeof value === 'string') strings.push(value);
  else if (typeof value === 'object' && value !== null)
    for (const child of Object.values(value)) stringsIn(child, strings);
  return strings;
}

/** The object itself when the field already has this value, else a shallow copy. */
export const withField = (object: Json, key: string, value: unknown): Json =>
  object[key] === value ? object : { ...object, [key]: value };

export function without(object: Json, ...keys: string[]): Json {
  if (!keys.some((key) => key in object)) return object;
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

/** Like `map`, but gives the list itself when no item changes. */
export function mapShared<Item>(items: Item[], edit: (item: Item, at: number) => Item): Item[] {
  const edited = items.map(edit);
  return edited.every((item, at) => item === items[at]) ? items : edited;
}

/** Edits every string in a value, sharing whatever does not change. `edit` also gets the field that holds it. */
export function mapStrings(value: unknown, edit: (text: string, field?: string) => string, field?: string): unknown {
  if (typeof value === 'string') return edit(value, field);
  if (Array.isArray(value)) return mapShared(value, (item) => mapStrings(item, edit));
  if (!isJson(value)) return value;
  const entries = Object.entries(value);
  const edited = mapShared(entries, (entry): [string, unknown] => {
    const [key, child] = [edit(entry[0]), mapStrings(entry[1], edit, entry[0])];
    return key === entry[0] && child === entry[1] ? entry : [key, child];
  });
  return edited === entries ? value : Object.fromEntries(edited);
}

/** JSON in which the order of fields makes no difference. */
export const canonicalJson = (value: unknown) =>
  JSON.stringify(value, (_, inner) =>
    isJson(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );

/** `String` for a value from outside. That throws on an object with a `toString` field, and on a number's kept digits. */
export const asText = (value: unknown) => (typeof value === 'object' ? JSON.stringify(value) : String(value));
