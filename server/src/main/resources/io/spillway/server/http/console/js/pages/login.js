import { post } from '../api.js';
import { h, update } from '../dom.js';
import { session } from '../session.js';
import { button, callout, field } from '../widgets.js';

/** `done` is called once the user has logged in, or has chosen to go on without. */
export function loginPage(done) {
  const text = { required: true, autocapitalize: 'none', spellcheck: 'false' };
  const user = h('input', { ...text, name: 'user', autocomplete: 'username' });
  const password = h('input', { ...text, name: 'password', type: 'password', autocomplete: 'current-password' });
  const submit = h('button', { class: 'primary' }, 'Log in');
  const status = h('div', { role: 'alert' },
    session.via === 'ENDED' && callout('warning', '', 'Your session has ended. Log in again to go on.'));

  const attempt = async (path, parameters) => {
    if (submit.ariaDisabled) return;
    submit.ariaDisabled = 'true';
    try {
      await post(path, parameters, 'The broker does not answer.');
      await done();
    } catch (error) {
      update(status, callout('bad', '', error.message));
      password.value = '';
      password.focus();
    }
    submit.ariaDisabled = null;
  };
  const onsubmit = (event) => {
    event.preventDefault();
    attempt('login', { user: user.value, password: password.value });
  };

  return h('form', { class: 'card stack login', method: 'post', onsubmit },
    h('div', {}, h('h1', {}, 'Log in'), h('p', { class: 'muted' }, `to the broker at ${location.host}`)),
    status,
    field('User', user),
    field('Password', password),
    submit,
    session.usableWithoutLogin && button('Go on without logging in', () => attempt('logout', {})));
}
