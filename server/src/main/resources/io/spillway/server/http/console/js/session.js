// Who is using the console, and what they may do. The broker checks every call regardless.

import { get, post } from './api.js';

const RENEW_MILLIS = 10_000;

/** The broker's last answer to `api/session`. It is empty until there has been one. */
export const session = {};

let asked = 0;
let renewedAt = 0;

/** Asks again, and tells whether anything has changed. An outage changes nothing. */
export async function checkSession() {
  const turn = ++asked;
  const answer = await get('session').catch(() => null);
  if (!answer || turn !== asked || JSON.stringify(answer) === JSON.stringify(session)) return false;
  Object.assign(session, answer);
  return true;
}

/** Keeps the session from expiring. Only a person's input calls it, so polling does not count. */
export function noteActivity() {
  const pause = Math.min(RENEW_MILLIS, session.timeoutMillis / 10);
  if (session.via === 'SESSION' && Date.now() - renewedAt > pause) {
    renewedAt = Date.now();
    post('session/renew', {}).catch(() => {}); // The next check shows what is wrong.
  }
}
