import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { FramegaugeError } from "../core/base/errors.ts";
import { call, openSession } from "./api.ts";
import { forgetKey, storedKey, storeKey } from "./key-store.ts";
import { useAction, useLoad } from "./loading.ts";
import { Field, Form } from "./parts/forms.tsx";
import { Page } from "./parts/page.tsx";
import { Loaded } from "./parts/states.tsx";
import { IdentityContext } from "./roles.ts";

const TABS = new BroadcastChannel("framegauge-sign-out");
TABS.addEventListener("message", leave);

export function signOut(): void {
  TABS.postMessage(null);
  leave();
}

/** Reloads the page, so that no data of the signed-out team remains. */
function leave(): void {
  forgetKey();
  location.reload();
}

/** Shows its children to a caller that the server admits, and asks anyone else for a key. */
export function Session({ children }: { children: ComponentChildren }): VNode {
  const [refusal, setRefusal] = useState<FramegaugeError>();
  const identity = useLoad(async (options) => {
    openSession({ key: storedKey(), onRefused: setRefusal });
    return call("getIdentity", {}, options).catch((error) => {
      if (error.code !== "unauthenticated") throw error;
    });
  }, []);
  if (refusal) return <KeyPrompt refusal={refusal} />;
  if (identity.value) return <IdentityContext.Provider value={identity.value}>{children}</IdentityContext.Provider>;
  return (
    <main class="door">
      <Page title="framegauge">
        <Loaded load={identity}>{() => null}</Loaded>
      </Page>
    </main>
  );
}

function KeyPrompt({ refusal }: { refusal: FramegaugeError }): VNode {
  const action = useAction();
  async function signIn({ key = "", remember }: Record<string, string | undefined>): Promise<void> {
    if (!/^[!-~]+$/.test(key)) {
      throw new FramegaugeError("invalid", "KEY_INVALID", "A key is one word of ASCII characters. Copy it again.");
    }
    openSession({ key, onRefused: undefined });
    await call("getIdentity", {});
    storeKey(key, remember !== undefined);
    location.reload();
  }
  return (
    <main class="door">
      <Page title="Sign in to framegauge" about="This server shows each team its own data, so it needs an API key.">
        {refusal.reason !== "KEY_MISSING" && (
          <p class="notice">
            {refusal.message}{" "}
            <button type="button" class="small" onClick={signOut}>
              Forget it
            </button>
          </p>
        )}
        <section>
          <Form action={action} submit="Sign in" onSubmit={signIn}>
            <Field label="API key" hint="Your team's admin makes one on the page Team.">
              <input name="key" type="password" autocomplete="off" required />
            </Field>
            <label class="check">
              <input name="remember" type="checkbox" /> Remember it in this browser
            </label>
          </Form>
        </section>
      </Page>
    </main>
  );
}
