// Numbers and times in words for people. What is not known is a dash.

export const UNKNOWN = '–';

const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const rounded = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });
const shortened = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const timeOfDay = new Intl.DateTimeFormat('en-GB', { timeStyle: 'medium' });
const day = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium' });

export function count(number) {
  return number == null ? UNKNOWN : whole.format(number);
}

/** Gives 12,345 as 12.3K. */
export function compact(number) {
  return shortened.format(number);
}

export function rate(perSecond) {
  if (perSecond == null) return UNKNOWN;
  return (perSecond < 10 ? rounded : whole).format(perSecond);
}

export function plural(number, noun, nouns = `${noun}s`) {
  return `${count(number)} ${number === 1 ? noun : nouns}`;
}

export function duration(seconds) {
  if (seconds == null) return UNKNOWN;
  if (seconds > 0 && seconds < 0.9995) return `${Math.max(1, Math.round(seconds * 1000))} ms`;
  if (seconds < 10) return `${rounded.format(seconds)} s`;
  if (seconds < 60) return `${Math.floor(seconds)} s`;
  if (seconds < 3600) return twoUnits(seconds, 60, 'min', 's');
  if (seconds < 86400) return twoUnits(seconds / 60, 60, 'h', 'min');
  return twoUnits(seconds / 3600, 24, 'd', 'h');
}

function twoUnits(amount, ratio, large, small) {
  const [many, rest] = [Math.floor(amount / ratio), Math.floor(amount % ratio)];
  return rest && many < 10 ? `${many} ${large} ${rest} ${small}` : `${many} ${large}`;
}

export function bytes(size) {
  if (size == null) return UNKNOWN;
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  const power = Math.min(Math.floor(Math.log2(Math.max(size, 1)) / 10), units.length - 1);
  return `${rounded.format(size / 1024 ** power)} ${units[power]}`;
}

/** Gives the local time of day, with the date unless that is today. */
export function moment(when) {
  const date = new Date(when);
  const time = timeOfDay.format(date);
  return day.format(date) === day.format(Date.now()) ? time : `${day.format(date)}, ${time}`;
}
