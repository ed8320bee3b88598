// Numbers, times and names, as people read them.

const WHOLE = new Intl.NumberFormat('en');
const SHORT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const BYTE_UNITS = ['B', 'KB', 'MB', 'GB', 'TB', 'PB', 'EB'];
const TIME_UNITS = [['d', 86_400], ['h', 3600], ['min', 60], ['s', 1]];

export const count = (value) => WHOLE.format(value);
export const short = (value) => SHORT.format(value);
export const rate = (value) => `${value < 10 ? short(value) : count(Math.round(value))}/s`;
export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
export const clock = (millis) => new Date(millis).toLocaleTimeString('en-GB');

export function bytes(value) {
  const power = value < 1 ? 0 : Math.floor(Math.log2(value) / 10);
  const scaled = value / 1024 ** power;
  return `${Number(scaled.toFixed(scaled < 100 ? 1 : 0))} ${BYTE_UNITS[power]}`;
}

/** Shows the two largest units, as in "3 h 20 min". */
export function duration(millis) {
  const seconds = Math.floor(millis / 1000);
  const at = TIME_UNITS.findIndex(([, size]) => seconds >= size);
  if (at < 0) return '< 1 s';
  const [[unit, size], smaller] = TIME_UNITS.slice(at);
  const rest = smaller ? Math.floor((seconds % size) / smaller[1]) : 0;
  return `${Math.floor(seconds / size)} ${unit}${rest ? ` ${rest} ${smaller[0]}` : ''}`;
}

/** Shows local time as year-month-day. A sender can give a number that is no date at all. */
export function moment(millis) {
  const date = new Date(millis);
  return Number.isNaN(date.getTime()) ? String(millis) : date.toLocaleString('sv-SE');
}

/** Spells out the characters that are invisible, or could make one name look like another. */
export function visible(text) {
  return text.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, escaped);
}

/** As `visible`, and shows the spaces that a page would hide: at either end, in a run, or unusual. */
export function visibleName(text) {
  return visible(text).replace(/^ +| +$| {2,}/g, (spaces) => '␣'.repeat(spaces.length)).replace(/(?! )\p{Zs}/gu, escaped);
}

function escaped(character) {
  return `\\u${character.codePointAt(0).toString(16).padStart(4, '0')}`;
}

/** Turns NEVER_STARTED into "Never started". */
export function words(constant) {
  return constant[0] + constant.slice(1).toLowerCase().replaceAll('_', ' ');
}
