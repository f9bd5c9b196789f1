import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { useProject } from '../layers/use-project.ts';
import { SelectField } from '../ui/fields.tsx';
import { Page, Panel } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';

interface Props {
  title: string;
  lead: string;
  children(project: string): ReactNode;
}

/** A page about one project at a time. The choice carries over to the other such pages. */
export function ProjectPage({ children, ...head }: Props) {
  const { projects, project, pick } = useProject();
  function body(names: string[]) {
    if (!project) {
      return (
        <Panel flush>
          <Empty icon={FolderOpen} title="No projects yet">
            This belongs to a project. Save a project’s layer under Layers first.
          </Empty>
        </Panel>
      );
    }
    return (
      <>
        <div className="row">
          <SelectField label="Project" options={names} value={project} onChange={pick} />
        </div>
        {children(project)}
      </>
    );
  }
  return (
    <Page {...head}>
      <Loaded query={projects}>{body}</Loaded>
    </Page>
  );
}
