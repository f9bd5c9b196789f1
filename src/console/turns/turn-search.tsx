import { FolderOpen, Repeat } from 'lucide-react';
import { useState } from 'react';
import { useLocation } from 'wouter';
import { useMay } from '../api/may.ts';
import { useProject } from '../layers/use-project.ts';
import { RerunDialog } from '../reruns/rerun-dialog.tsx';
import { LayerNameField } from '../selection/selection-fields.tsx';
import { Button } from '../ui/button.tsx';
import { SelectField } from '../ui/fields.tsx';
import { Page, Panel } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { useSettled } from '../ui/use-settled.ts';
import { type Filters, filtersOf, queryOf, requestOf, turnsHref } from './address.ts';
import { FilterFields } from './filter-fields.tsx';
import { RecordingStatus } from './recording.tsx';
import { TurnList } from './turn-list.tsx';

export function TurnSearch({ filters: addressed }: { filters: Filters }) {
  const may = useMay();
  const [, navigate] = useLocation();
  const { projects, canList, project: usual, pick } = useProject();
  const filters = { ...addressed, project: addressed.project ?? usual };
  const settled = requestOf(filtersOf(useSettled(queryOf(filters))));
  const [rerunning, setRerunning] = useState(false);
  const { project } = filters;

  const update = (changed: Filters) => navigate(turnsHref({ ...filters, ...changed }), { replace: true });
  function choose(name = '') {
    pick(name);
    update({ project: name });
  }
  const body = (names: string[]) => (
    <>
      <Panel>
        <div className="row between">
          {canList ? (
            <SelectField
              label="Project"
              options={[...new Set([...names, ...(project ? [project] : [])])]}
              value={project ?? ''}
              onChange={choose}
            />
          ) : (
            <LayerNameField label="Project" placeholder="Its name" scope="project" value={project} onChange={choose} />
          )}
          {settled.project && <RecordingStatus project={settled.project} />}
        </div>
        <FilterFields filters={filters} onChange={update} />
      </Panel>
      <Panel flush>
        {settled.project && <TurnList project={settled.project} filter={settled} />}
        {!project && (
          <Empty icon={FolderOpen} title={canList ? 'No projects yet' : 'Name a project'}>
            Turns are recorded for one project at a time.
          </Empty>
        )}
      </Panel>
    </>
  );
  return (
    <Page
      title="Turns"
      lead="What the model read and what it answered, for the projects that record it."
      actions={
        project &&
        may.editIn(project) && (
          <Button icon={Repeat} onClick={() => setRerunning(true)}>
            Rerun…
          </Button>
        )
      }
    >
      <Loaded query={projects}>{body}</Loaded>
      {rerunning && <RerunDialog turns={requestOf(filters)} onClose={() => setRerunning(false)} />}
    </Page>
  );
}
