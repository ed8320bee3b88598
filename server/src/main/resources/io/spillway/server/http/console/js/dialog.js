// Asks before an action, and says what came of it.

import { h, update } from './dom.js';
import { button, callout, row } from './widgets.js';

const NOTICE_MILLIS = 8000;
const CONFLICT = 409;
let noticeTimer;

export function notify(text) {
  const notice = document.getElementById('notice');
  notice.replaceChildren(h('p', {}, text));
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice.replaceChildren(), NOTICE_MILLIS);
}

/**
 * Opens a dialog that goes through steps. A step has a `text`, any `warnings`, and a `verb` for the
 * button that runs its `action`; with no action it can only be closed. It `destroys` if that cannot
 * be undone, and is `counted` if a conflict means that what it says is out of date.
 *
 * An action returns the next step, or a sentence with which the dialog ends. `first` is a step, or a
 * function that asks the broker for one. A change to any of the `fields` goes back to it.
 */
export function ask(title, first, fields = null) {
  const heading = h('h2', {}, title);
  const text = h('p', {});
  const form = h('fieldset', { class: 'stack' }, fields);
  const alerts = h('div', { class: 'stack', role: 'alert' });
  const agree = h('button', {});
  const cancel = button('Cancel', () => dialog.close());
  let start;
  let step;
  let working = false;

  const show = (next, failure) => {
    step = next;
    working = false;
    form.inert = false;
    form.hidden = !fields || !step.action;
    heading.textContent = step.title ?? title;
    update(text, step.text);
    update(alerts,
      (step.warnings ?? []).map((warning) => callout('warning', '', warning)),
      failure && callout('bad', '', failure.message));
    agree.hidden = !step.action;
    agree.className = step.destroys ? 'primary danger' : 'primary';
    agree.textContent = step.verb;
    agree.ariaDisabled = null;
    cancel.textContent = step.action ? 'Cancel' : 'Close';
    // Where there is something to read first, a second Enter must not agree to it.
    const reads = form.hidden || step.warnings?.length > 0;
    (reads ? cancel : form.querySelector('[autofocus]')).focus();
  };

  const onsubmit = async (event) => {
    event.preventDefault();
    if (working || !step.action) return;
    working = true;
    form.inert = true;
    agree.textContent = 'Working…';
    agree.ariaDisabled = 'true';
    cancel.textContent = 'Hide'; // The broker goes on whatever the browser does.
    try {
      const result = await step.action();
      if (typeof result === 'string') {
        notify(result);
        dialog.close();
      } else if (dialog.open) {
        show(result);
      } else if (result.title) {
        notify([result.text, result.warnings.map((warning) => ` ${warning}`)]);
      }
    } catch (error) {
      if (!dialog.open) notify(error.message);
      show(step.counted && error.status === CONFLICT ? { text: step.text } : step, error);
    }
  };

  form.oninput = () => step === start || show(start);
  const dialog = h('dialog', { 'aria-label': title, onclose: () => dialog.remove() },
    h('form', { class: 'stack', onsubmit }, heading, text, form, alerts, row(cancel, agree)));
  document.body.append(dialog);
  dialog.showModal();

  const begin = (ready) => show(start = ready);
  if (typeof first === 'function') {
    show({ text: 'Looking… A search of a deep queue takes a while.' });
    first().then(begin, (error) => show({}, error));
  } else {
    begin(first);
  }
}

/** Returns the last step of an action whose outcome has `warnings`, which must not fade away. */
export function outcome(text, warnings) {
  return warnings.length > 0 ? { title: 'Done', text, warnings } : text;
}
