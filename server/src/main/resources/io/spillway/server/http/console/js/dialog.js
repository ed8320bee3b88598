// Asks before an action, and says what came of it.

import { h, update } from './dom.js';
import { button, callout, row } from './widgets.js';

const NOTICE_MILLIS = 8000;
let noticeTimer;

export function notify(text) {
  const notice = document.getElementById('notice');
  notice.replaceChildren(h('p', {}, text));
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice.replaceChildren(), NOTICE_MILLIS);
}

/**
 * Runs `action` if the user agrees, with the text of the `field` if there is one. It returns what
 * to tell the user. If it fails, the dialog stays open and shows why.
 */
export function ask({ title, text, verb, destroys = false, field, action }) {
  const input = field && h('input', { required: true, autofocus: true, autocomplete: 'off', spellcheck: 'false' });
  const failure = h('div', { role: 'alert' });
  const agree = h('button', { class: destroys ? 'primary danger' : 'primary' }, verb);
  const cancel = button('Cancel', () => dialog.close());
  cancel.autofocus = !field; // So that a second Enter destroys nothing.
  let working = false;

  const setWorking = (now) => {
    working = now;
    agree.textContent = now ? 'Working…' : verb;
    agree.ariaDisabled = String(now);
    cancel.textContent = now ? 'Hide' : 'Cancel'; // The broker goes on whatever the browser does.
  };

  const onsubmit = async (event) => {
    event.preventDefault();
    if (working) return;
    setWorking(true);
    try {
      notify(await action(input?.value));
      dialog.close();
    } catch (error) {
      update(failure, callout('bad', '', error.message));
      if (!dialog.open) notify(error.message);
      setWorking(false);
    }
  };

  const dialog = h('dialog', { 'aria-label': title, onclose: () => dialog.remove() },
    h('form', { class: 'stack', onsubmit },
      h('h2', {}, title),
      h('p', {}, text),
      field && h('label', {}, field, input),
      failure,
      row(cancel, agree)));
  document.body.append(dialog);
  dialog.showModal();
}
