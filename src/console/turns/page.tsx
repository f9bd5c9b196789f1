import { useRoute } from 'wouter';
import { filtersOf } from './address.ts';
import { EditPage } from './edit-page.tsx';
import { TurnDetail } from './turn-detail.tsx';
import { TurnSearch } from './turn-search.tsx';
import './turns.css';

export default function TurnsPage() {
  const [isFiltered, where] = useRoute('/turns/where/*?');
  const [, edit] = useRoute('/turns/:id/revision/:revision');
  const [, turn] = useRoute('/turns/:id');
  if (edit) return <EditPage turn={decodeURIComponent(edit.id)} revision={Number(edit.revision)} />;
  if (turn && !isFiltered) return <TurnDetail key={turn.id} id={decodeURIComponent(turn.id)} />;
  return <TurnSearch filters={filtersOf(where?.['*'] ?? '')} />;
}
