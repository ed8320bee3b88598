// Calls the broker. Paths are relative, so the console also works under a proxy's prefix.

const READ_TIMEOUT_MILLIS = 60_000;

// This has the broker go by the session's cookie alone, and never ask for the browser's login box.
const FROM_CONSOLE = { 'X-Spillway-Console': 'true' };

/** A refusal by the broker, or with status 0 a failure to reach it. */
export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** A `patient` call waits for as long as it takes. */
export function get(path, parameters = {}, { patient = false } = {}) {
  const options = { headers: FROM_CONSOLE, signal: patient ? null : AbortSignal.timeout(READ_TIMEOUT_MILLIS) };
  return call(`api/${path}?${new URLSearchParams(parameters)}`, options, 'The broker does not answer.');
}

export function post(path, parameters, silence = 'The broker did not answer. Some or all of this may have been done.') {
  const options = {
    method: 'POST',
    headers: { ...FROM_CONSOLE, 'Content-Type': 'application/json' },
    body: JSON.stringify(parameters),
  };
  return call(`api/${path}`, options, silence);
}

/** Returns a `status` of UP, DOWN or UNREACHABLE, and a `role` unless it is the active server. */
export function health() {
  return fetch(resolve('health'), { headers: FROM_CONSOLE, signal: AbortSignal.timeout(5000) })
    .then((response) => response.json())
    .catch(() => ({}))
    .then((answer) => ({ status: 'UNREACHABLE', ...answer }));
}

async function call(path, options, silence) {
  let response;
  let answer;
  try {
    response = await fetch(resolve(path), options);
    answer = await response.json();
  } catch {
    throw new ApiError(0, silence);
  }
  // The session may have ended, or a reload may have taken a right away.
  if ([401, 403].includes(response.status) && path !== 'api/session?') dispatchEvent(new Event('refused'));
  if (!response.ok) throw new ApiError(response.status, answer.error);
  return answer;
}

// The page's own address may have a login in it, which fetch refuses.
function resolve(path) {
  return new URL(path, location.origin + location.pathname);
}
