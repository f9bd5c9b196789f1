import {
  BellRing,
  Bot,
  ChartColumn,
  FlaskConical,
  History,
  Inbox,
  KeyRound,
  Layers,
  LayoutGrid,
  type LucideIcon,
  MessagesSquare,
  Play,
  Plug,
  Rocket,
  ScanText,
  ScrollText,
  Server,
  UserCheck,
  Users,
  Webhook,
} from 'lucide-react';
import { type ComponentType, lazy } from 'react';
import type { Identity } from '../../schemas/key.ts';
import { type Rights, rightsOf } from '../api/may.ts';

export interface PageEntry {
  path: string;
  label: string;
  group: string;
  icon: LucideIcon;
  Page: ComponentType;
  allows(may: Rights): boolean;
}

const isAdmin = (may: Rights) => may.administer;
const mayRead = (may: Rights) => may.read;
const hasAllProjects = (may: Rights) => may.read && may.allProjects;

const PAGES: PageEntry[] = [
  {
    group: 'Write',
    path: '/layers',
    label: 'Layers',
    icon: Layers,
    Page: lazy(() => import('../layers/page.tsx')),
    allows: (may) => may.readLayers,
  },
  {
    group: 'Write',
    path: '/playground',
    label: 'Playground',
    icon: Play,
    Page: lazy(() => import('../playground/page.tsx')),
    allows: (may) => may.call,
  },
  {
    group: 'Write',
    path: '/presentations',
    label: 'Presentations',
    icon: LayoutGrid,
    Page: lazy(() => import('../presentations/page.tsx')),
    allows: hasAllProjects,
  },
  {
    group: 'Ship',
    path: '/history',
    label: 'History',
    icon: History,
    Page: lazy(() => import('../history/page.tsx')),
    allows: (may) => may.readLayers,
  },
  {
    group: 'Ship',
    path: '/evals',
    label: 'Evals',
    icon: FlaskConical,
    Page: lazy(() => import('../evals/page.tsx')),
    allows: mayRead,
  },
  {
    group: 'Ship',
    path: '/releases',
    label: 'Releases',
    icon: Rocket,
    Page: lazy(() => import('../releases/page.tsx')),
    allows: mayRead,
  },
  {
    group: 'Run',
    path: '/inbox',
    label: 'Inbox',
    icon: Inbox,
    Page: lazy(() => import('../inbox/page.tsx')),
    allows: (may) => may.operate,
  },
  {
    group: 'Run',
    path: '/sessions',
    label: 'Sessions',
    icon: MessagesSquare,
    Page: lazy(() => import('../sessions/page.tsx')),
    allows: (may) => may.call || may.operate,
  },
  {
    group: 'Run',
    path: '/turns',
    label: 'Turns',
    icon: ScanText,
    Page: lazy(() => import('../turns/page.tsx')),
    allows: (may) => may.readTurns,
  },
  {
    group: 'Run',
    path: '/people',
    label: 'People',
    icon: Users,
    Page: lazy(() => import('../people/page.tsx')),
    allows: (may) => may.operate,
  },
  {
    group: 'Run',
    path: '/usage',
    label: 'Usage',
    icon: ChartColumn,
    Page: lazy(() => import('../usage/page.tsx')),
    allows: mayRead,
  },
  {
    group: 'Connect',
    path: '/providers',
    label: 'Providers',
    icon: Server,
    Page: lazy(() => import('../models/page.tsx')),
    allows: isAdmin,
  },
  {
    group: 'Connect',
    path: '/bots',
    label: 'Bots',
    icon: Bot,
    Page: lazy(() => import('../bots/page.tsx')),
    allows: isAdmin,
  },
  {
    group: 'Connect',
    path: '/mcp',
    label: 'MCP servers',
    icon: Plug,
    Page: lazy(() => import('../integrations/mcp-page.tsx')),
    allows: isAdmin,
  },
  {
    group: 'Connect',
    path: '/context-webhook',
    label: 'Context webhook',
    icon: Webhook,
    Page: lazy(() => import('../integrations/webhook-page.tsx')),
    allows: isAdmin,
  },
  {
    group: 'Connect',
    path: '/event-webhook',
    label: 'Event webhook',
    icon: BellRing,
    Page: lazy(() => import('../integrations/events-page.tsx')),
    allows: isAdmin,
  },
  {
    group: 'Access',
    path: '/keys',
    label: 'Keys',
    icon: KeyRound,
    Page: lazy(() => import('../keys/page.tsx')),
    allows: isAdmin,
  },
  {
    group: 'Access',
    path: '/sign-in-rules',
    label: 'Single sign-on',
    icon: UserCheck,
    Page: lazy(() => import('../keys/sign-in-rules-page.tsx')),
    allows: isAdmin,
  },
  {
    group: 'Access',
    path: '/audit',
    label: 'Audit log',
    icon: ScrollText,
    Page: lazy(() => import('../audit/page.tsx')),
    allows: isAdmin,
  },
];

export const pagesFor = (me: Identity) => PAGES.filter(({ allows }) => allows(rightsOf(me)));
