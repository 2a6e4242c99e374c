
/** @param {string} path @param {RequestInit} [options] */
function ask(path, options) {
  return fetch(path, options).catch(() => {
    throw new Error("ilk view does not answer. Is it still running?");
  });
}

/** @param {Response} reply */
async function succeeded(reply) {
  if (reply.status === 403) throw new Error("ilk view was restarted, so this page is out of date. Open the address that it printed.");
  if (!reply.ok) throw new Error(await reply.text());
  return reply;
}

/**
 * Has the server compare two texts. It returns the report, and a way to fetch the other parts.
 * @param {Draft} draft @param {AbortSignal} signal
 */
async function compareOnServer({ sources, raw, pairs }, signal) {
  const sent = sources.map(({ path, text, given }, side) => (given === undefined ? { path: path || ["Base", "New"][side], text } : { given }));
  const body = JSON.stringify({ sources: sent, raw, pairs });
  /** @param {AbortSignal} [signal] @returns {Promise<{id: string, report: Overview}>} */
  const post = async (signal) => (await succeeded(await ask("comparisons", { method: "POST", body, signal }))).json();
  let { id, report } = await post(signal);
  /** @param {string} part */
  const fetchPart = async (part) => {
    const reply = await ask(`comparisons/${id}/${part}`);
    if (reply.status !== 410) return succeeded(reply);
    ({ id } = await post()); // other tabs have pushed it out
    return succeeded(await ask(`comparisons/${id}/${part}`));
  };
  return { report, fetchPart };
}

/**
 * Says when the server has gone, and if it then answers after all. It asks now and then, since a connection
 * that was held open would be one of the six that all tabs share.
 * @param {(error: unknown) => void} lost @param {() => void} found
 */
function watchServer(lost, found) {
  const interval = 2000; // milliseconds
  let wasLost = false;
  const check = async () => {
    const error = await ask("running").then(succeeded).then(() => null, (/** @type {unknown} */ reason) => reason);
    if (error) lost(error);
    else if (wasLost) found();
    wasLost = error !== null;
    setTimeout(check, interval);
  };
  setTimeout(check, interval);
}
