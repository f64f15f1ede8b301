import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { type Me, policyNames, whoAmI } from './api/calls.js';
import { ApiError, hasKey, KEY_REFUSED, setKey, toApiError } from './api/request.js';
import { useLoad } from './api/use-load.js';
import { Awaiting } from './parts/states.js';
import { releaseClaim } from './queue/claim.js';
import { clearOutbox, sendAllNow, stopSending } from './queue/outbox.js';
import { forgetUnsent } from './queue/unsent.js';
import { forgetTried } from './runs/try.js';
import { Shell } from './shell.js';
import { SignIn } from './sign-in.js';

type Session = { readonly me: Me; readonly policies: readonly string[] } | { readonly problem?: string };

/** Whose unsent work the page holds. It waits for them if their key stops working, and is shown to nobody else. */
let reviewer: string | undefined;

function handOverTo(name: string | undefined): void {
  if (name === reviewer) return;
  if (reviewer !== undefined) history.replaceState(null, '', '#/queue');
  reviewer = name;
  clearOutbox();
  forgetUnsent();
  forgetTried();
}

async function openSession(): Promise<Session> {
  const tried = hasKey();
  try {
    const [me, policies] = await Promise.all([whoAmI(), policyNames()]);
    if (me.role === 'reviewer') {
      handOverTo(me.name);
      return { me, policies };
    }
    setKey(undefined);
    return { problem: "That is a caller's key. This page shows refused drafts, so it needs a reviewer's." };
  } catch (error) {
    if (toApiError(error).status !== 401) throw error;
    setKey(undefined);
    return { problem: tried ? 'The server does not accept that key.' : undefined };
  }
}

export function App(): VNode {
  const [signOuts, setSignOuts] = useState(0);
  const session = useLoad(String(signOuts), openSession);
  const signedIn = session.value !== undefined && 'me' in session.value;
  const leave = (): void => setSignOuts((before) => before + 1);
  useEffect(() => {
    function refused(): void {
      stopSending(new ApiError(401, 'Your key stopped working before it was sent.'));
      leave();
    }
    if (signedIn) addEventListener(KEY_REFUSED, refused);
    return () => removeEventListener(KEY_REFUSED, refused);
  }, [signedIn]);

  function signIn(key: string): void {
    setKey(key);
    session.reload();
  }
  function signOut(): void {
    sendAllNow();
    releaseClaim();
    setKey(undefined);
    handOverTo(undefined);
    leave();
  }
  const { value, error } = session;
  if (value && 'me' in value) return <Shell {...value} onSignOut={signOut} />;
  if (value) return <SignIn problem={error?.message ?? value.problem} onKey={signIn} />;
  return (
    <main>
      <Awaiting what="Veridict" loaded={session}>
        {() => null}
      </Awaiting>
    </main>
  );
}
