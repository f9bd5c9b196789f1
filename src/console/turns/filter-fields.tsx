import { useState } from 'react';
import { Badge } from '../ui/badge.tsx';
import { SelectField, TextField } from '../ui/fields.tsx';
import type { Filters } from './address.ts';

const FEEDBACK = [
  ['', 'Any'],
  ['negative', 'Negative'],
  ['positive', 'Positive'],
] as const;

const FURTHER = [
  { name: 'session', label: 'Session', placeholder: 'Any' },
  { name: 'owner', label: 'Owner', placeholder: 'Anyone' },
  { name: 'user', label: 'User', placeholder: 'Anyone' },
  { name: 'tenant', label: 'Tenant', placeholder: 'Any' },
  { name: 'revision', label: 'Revision', placeholder: 'Any', type: 'number', min: 0 },
  { name: 'model', label: 'Model', placeholder: 'Any' },
  { name: 'warning', label: 'Warning code', placeholder: 'Any' },
  { name: 'since', label: 'From (UTC)', type: 'date' },
  { name: 'until', label: 'Before (UTC)', type: 'date' },
] as const;

export function FilterFields({ filters, onChange }: { filters: Filters; onChange(changed: Filters): void }) {
  const inUse = FURTHER.filter(({ name }) => filters[name]).length;
  const [startsOpen] = useState(inUse > 0);
  const field = (name: keyof Filters) => ({
    value: filters[name] ?? '',
    onChange: (value: string) => onChange({ [name]: value }),
  });
  return (
    <>
      <div className="with-button">
        <TextField
          label="Search"
          type="search"
          placeholder="Words that were said"
          maxLength={500}
          {...field('search')}
        />
        <SelectField label="Feedback" options={FEEDBACK} {...field('feedback')} />
      </div>
      <details className="fold" open={startsOpen}>
        <summary>More filters {inUse > 0 && <Badge tone="accent">{inUse} in use</Badge>}</summary>
        <div className="fields roomy">
          {FURTHER.map(({ name, ...input }) => (
            <TextField key={name} {...input} {...field(name)} />
          ))}
        </div>
      </details>
    </>
  );
}
