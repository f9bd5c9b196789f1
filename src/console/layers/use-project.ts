import { useState } from 'react';
import type { LayerList } from '../../schemas/layer.ts';
import { useMe } from '../api/identity.ts';
import { useMay } from '../api/may.ts';
import { useAll } from '../api/queries.ts';
import { nameOf } from './scopes.ts';

const STORED_PROJECT = 'foreword.project';

/** The project that was last picked on any page, or else the first. A key that reads no layers knows only its own. */
export function useProject() {
  const { read } = useMay();
  const { projects: own = [] } = useMe();
  const query = { scope: 'project', limit: 1000 };
  const layers = useAll<LayerList['layers'][number]>(read ? '/v1/layers' : undefined, 'layers', query);
  const names = read ? layers.data?.map(({ id }) => nameOf(id)) : own;
  const [picked, setPicked] = useState(() => sessionStorage.getItem(STORED_PROJECT) ?? undefined);
  function pick(project: string) {
    sessionStorage.setItem(STORED_PROJECT, project);
    setPicked(project);
  }
  const canList = read || own.length > 0;
  const project = canList ? (names?.find((name) => name === picked) ?? names?.[0]) : picked;
  return { projects: { data: names, error: layers.error, mutate: layers.mutate }, canList, project, pick };
}
