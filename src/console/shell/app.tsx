import { Compass } from 'lucide-react';
import { Suspense, useEffect } from 'react';
import { Link, Redirect, Route, Switch, useLocation } from 'wouter';
import type { Identity } from '../../schemas/key.ts';
import { IdentityContext } from '../api/identity.ts';
import { useWhySignedOut } from '../api/key.ts';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded, Loading } from '../ui/states.tsx';
import { Toasts } from '../ui/toast.tsx';
import { Boundary } from './boundary.tsx';
import { pagesFor } from './pages.ts';
import { Sidebar } from './sidebar.tsx';
import { SignIn } from './sign-in.tsx';
import { mayBeSignedIn, useIdentity } from './use-identity.ts';
import './shell.css';

function NoPage() {
  return (
    <Page title="Not found">
      <Empty
        icon={Compass}
        title="There is no such page for this key"
        action={<Link href="/">Go to the first page</Link>}
      />
    </Page>
  );
}

function Shell({ me }: { me: Identity }) {
  const [path] = useLocation();
  // What follows `/where/` is a page's filters, and typing in one must not scroll it away.
  const [page] = path.split('/where/');
  useEffect(() => {
    if (page) scrollTo(0, 0);
  }, [page]);
  return (
    <IdentityContext value={me}>
      <div className="shell">
        <Sidebar />
        <main tabIndex={-1}>
          <Boundary key={path.split('/')[1]}>
            <Suspense fallback={<Loading />}>
              <Switch>
                <Route path="/">
                  <Redirect to={pagesFor(me)[0]?.path ?? '/none'} replace />
                </Route>
                {pagesFor(me).map(({ path, Page }) => (
                  <Route key={path} path={`${path}/*?`}>
                    <Page />
                  </Route>
                ))}
                <Route component={NoPage} />
              </Switch>
            </Suspense>
          </Boundary>
        </main>
      </div>
      <Toasts />
    </IdentityContext>
  );
}

export function App() {
  const me = useIdentity();
  const whySignedOut = useWhySignedOut();
  if (whySignedOut || !mayBeSignedIn) return <SignIn reason={whySignedOut} />;
  return me.data ? <Shell me={me.data} /> : <Loaded query={me}>{() => null}</Loaded>;
}
