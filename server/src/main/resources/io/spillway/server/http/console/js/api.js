// Calls the broker. Paths are relative, so the console also works under a proxy's prefix.

const READ_TIMEOUT_MILLIS = 60_000;

/** A refusal by the broker, or with status 0 a failure to reach it. */
export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** A `patient` call waits for as long as it takes. */
export function get(path, parameters = {}, { patient = false } = {}) {
  const options = patient ? {} : { signal: AbortSignal.timeout(READ_TIMEOUT_MILLIS) };
  return call(`api/${path}?${new URLSearchParams(parameters)}`, options, 'The broker does not answer.');
}

export function post(path, parameters) {
  const options = {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(parameters),
  };
  return call(`api/${path}`, options, 'The broker did not answer. Some or all of this may have been done.');
}

/** Returns UP, DOWN or UNREACHABLE. */
export function health() {
  return fetch(resolve('health'), { signal: AbortSignal.timeout(5000) })
    .then((response) => response.json())
    .then((answer) => answer.status ?? 'UNREACHABLE', () => 'UNREACHABLE');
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
  if (!response.ok) throw new ApiError(response.status, answer.error);
  return answer;
}

// The page's own address may have a login in it, which fetch refuses.
function resolve(path) {
  return new URL(path, location.origin + location.pathname);
}
