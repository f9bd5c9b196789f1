import { Search } from 'lucide-react';
import { type ComponentProps, type ReactNode, useId, useState } from 'react';

interface Labelled {
  label: string;
  hint?: ReactNode;
}

type Props<Tag extends 'input' | 'textarea' | 'select'> = Labelled &
  Omit<ComponentProps<Tag>, 'onChange' | 'value'> & { value: string; onChange(value: string): void };

type Wiring = { id: string; className: string; 'aria-describedby'?: string };

function Field({ label, hint, control }: Labelled & { control(wiring: Wiring): ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control({ id, className: 'input', 'aria-describedby': hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function TextField({
  label,
  hint,
  onChange,
  suggestions,
  ...rest
}: Props<'input'> & { suggestions?: string[] }) {
  const list = useId();
  const control = (wiring: Wiring) => (
    <>
      <input
        {...wiring}
        list={suggestions && list}
        autoComplete="off"
        {...rest}
        onChange={(event) => onChange(event.target.value)}
      />
      {suggestions && (
        <datalist id={list}>
          {suggestions.map((value) => (
            <option key={value} value={value} />
          ))}
        </datalist>
      )}
    </>
  );
  return <Field label={label} hint={hint} control={control} />;
}

type NumberProps = Omit<Props<'input'>, 'value' | 'onChange'> & {
  value: number | undefined;
  onChange(value: number | undefined): void;
};

const numberOf = (text: string) => (text ? Number(text) : undefined);

/** Shows the text as it was typed for as long as that means `value`, or "0.0" could never become "0.05". */
export function NumberField({ value, onChange, ...rest }: NumberProps) {
  const [typed, setTyped] = useState('');
  function type(text: string) {
    setTyped(text);
    onChange(numberOf(text));
  }
  return (
    <TextField
      {...rest}
      type="number"
      value={numberOf(typed) === value ? typed : String(value ?? '')}
      onChange={type}
    />
  );
}

export function TextArea({ label, hint, onChange, ...rest }: Props<'textarea'>) {
  const control = (wiring: Wiring) => (
    <textarea {...wiring} rows={3} {...rest} onChange={(event) => onChange(event.target.value)} />
  );
  return <Field label={label} hint={hint} control={control} />;
}

/** An option is a value that is its own label, or a value and its label. */
type Option = string | readonly [value: string, label: string];

export function SelectField({
  label,
  hint,
  onChange,
  options,
  ...rest
}: Props<'select'> & { options: readonly Option[] }) {
  const control = (wiring: Wiring) => (
    <select {...wiring} {...rest} onChange={(event) => onChange(event.target.value)}>
      {options
        .map((option) => (typeof option === 'string' ? [option, option] : option))
        .map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
    </select>
  );
  return <Field label={label} hint={hint} control={control} />;
}

export function SearchField({ label, onChange, ...rest }: Props<'input'>) {
  return (
    <div className="search">
      <Search />
      <input
        className="input"
        type="search"
        aria-label={label}
        placeholder={label}
        {...rest}
        onChange={(event) => onChange(event.target.value)}
      />
    </div>
  );
}

interface SwitchProps {
  label: string;
  checked: boolean;
  disabled?: boolean;
  required?: boolean;
  form?: string;
  onChange(checked: boolean): void;
}

export function Switch({ label, onChange, ...rest }: SwitchProps) {
  return (
    <label className="switch">
      <input type="checkbox" {...rest} onChange={(event) => onChange(event.target.checked)} />
      <span>{label}</span>
    </label>
  );
}
