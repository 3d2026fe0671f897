// Step 1: the server's address and account, tested by the doctor.

import { h, render } from '../core/dom.js';
import { button, submitButton } from '../ui/buttons.js';
import { field, input, select } from '../ui/fields.js';
import { examine, findings } from '../ui/findings.js';
import { failure, notice } from '../ui/parts.js';
import { stepForm } from './step.js';

// The other checks are about choices that are still to be made.
const SERVER_CHECKS = ['config', 'mysql', 'grants', 'binlog'];

const TLS_MODES = [
  ['', 'If the server offers it'],
  ['required', 'Required'],
  ['verify_identity', 'Required, with a verified certificate'],
  ['disabled', 'Off'],
];

export function connectStep({ draft, signal, next }) {
  const host = input({ required: true, placeholder: 'mysql.example.com' });
  const port = input({ required: true, value: '3306', inputmode: 'numeric', pattern: ' *[0-9]{1,5} *' });
  const user = input({ required: true });
  const password = input({ type: 'password', autocomplete: 'new-password' });
  const tls = select(TLS_MODES);
  const outcome = h('div.stack', { 'aria-live': 'polite' });
  const buttons = h('div.row');
  let connected = false;

  function entered() {
    return {
      'database.hostname': host.value.trim(),
      'database.port': port.value.trim(),
      'database.user': user.value.trim(),
      'database.password': password.value,
      'database.ssl.mode': tls.value,
    };
  }

  function setConnected(now) {
    connected = now;
    render(buttons, connected && button('Test again', test), submitButton(connected ? 'Continue' : 'Test connection'));
  }

  async function test() {
    const connection = entered();
    if (['database.hostname', 'database.port'].some(key => connection[key] !== draft.connection[key])) draft.selection.clear();
    draft.connection = connection;
    try {
      const report = aboutServer(await examine(draft.probe, signal));
      if (JSON.stringify(connection) !== JSON.stringify(entered())) return;
      setConnected(report.checks.some(check => check.id === 'mysql' && ['passed', 'warning'].includes(check.state)));
      render(outcome, connected && verdict(report), findings(report));
    } catch (error) {
      render(outcome, failure('The connection could not be tested', error));
    }
  }

  // People paste an address with its port.
  host.onchange = () => {
    const [, name, number] = host.value.trim().match(/^([^:]+|\[.+\]):(\d+)$/) ?? [];
    if (name) [host.value, port.value] = [name.replace(/^\[|\]$/g, ''), number];
  };

  const element = stepForm(
    { title: 'Connect to MySQL', lead: 'Give the address at which the worker reaches the server. MariaDB works too.', submit: () => connected ? next() : test(), buttons },
    h('div.fields', field('Host', host), field('Port', port), field('User', user), field('Password', password), field('TLS', tls)),
    outcome);
  element.oninput = () => {
    setConnected(false);
    render(outcome);
  };
  setConnected(false);
  return { element, focus: host };
}

function aboutServer({ checks, findings }) {
  return {
    checks: checks.filter(check => SERVER_CHECKS.includes(check.id) && (check.id !== 'config' || check.state !== 'passed')),
    findings: findings.filter(finding => SERVER_CHECKS.includes(finding.check)),
  };
}

function verdict(report) {
  return report.findings.some(finding => finding.level === 'fault')
    ? notice('warn', 'Connected, but the server is not ready', h('p', 'You can go on while you fix it. The last step checks again.'))
    : notice('good', 'Connected, and the server is ready');
}
