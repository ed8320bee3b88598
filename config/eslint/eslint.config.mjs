// Run from the project's root, as .ci/run does. It covers every JavaScript file, and so each new one.

import js from '@eslint/js';
import html from 'eslint-plugin-html';
import globals from 'globals';

const CONSOLE = 'server/src/main/resources/**/*.js';
const PAGES = '**/*.html';

export default [
  { ignores: ['**/target/'] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ['error', 'smart'],
      'no-eval': 'error',
      'no-implied-eval': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { ignores: [CONSOLE, PAGES], languageOptions: { globals: globals.node } },
  { files: [PAGES], plugins: { html } },
  { files: ['examples/stomp/*.html'], languageOptions: { globals: { StompJs: 'readonly' } } },
  {
    files: [CONSOLE, PAGES],
    languageOptions: { globals: globals.browser },
    rules: {
      'no-restricted-properties': ['error', ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) =>
        ({ property, message: 'Build elements with h(), so that a user’s text stays text.' }))],
    },
  },
];
