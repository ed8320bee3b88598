// Uses the server's features through rhea, and fails if one behaves otherwise.
const assert = require('node:assert/strict');
const { on, once } = require('node:events');
const rhea = require('rhea');

const [host, port] = process.argv[2].split(':');
const connection = rhea.connect({ host, port, username: 'ann', password: 'secret of ann', reconnect: false });

function receiverOf(options) {
  const link = connection.open_receiver(options);
  const events = on(link, 'message');
  return { link, next: async () => (await events.next()).value[0] };
}

async function send(address, ...messages) {
  const sender = connection.open_sender(address);
  const accepted = on(sender, 'accepted');
  for (const message of messages) {
    sender.send(message);
    await accepted.next();
  }
}

async function bodiesSurvive() {
  const large = Buffer.alloc(3_000_000, 'abc');
  const bodies = ['żółw 🐢', { a: [1, { b: true }] }, [1, 'two'], 1.5, large];
  await send('bodies', ...bodies.map((body) => ({ body, durable: true })));
  const receiver = receiverOf('bodies');
  for (const body of bodies) {
    assert.deepEqual((await receiver.next()).message.body, body);
  }
}

async function outcomes() {
  await send('outcomes', { body: 'work' });
  const receiver = receiverOf({ source: 'outcomes', autoaccept: false });
  (await receiver.next()).delivery.release();
  const second = await receiver.next();
  assert.equal(second.message.delivery_count ?? 0, 0);
  second.delivery.modified({ delivery_failed: true });
  const third = await receiver.next();
  assert.equal(third.message.delivery_count, 1);
  third.delivery.reject({ condition: 'app:bad', description: 'No such item' });
  const letter = (await receiverOf('DLQ').next()).message;
  assert.match(letter.application_properties.JMS_Spillway_DeadLetterReason, /No such item/);
}

async function drainAndSelector() {
  await send('colours', ...['red', 'blue'].map((colour) => ({ body: colour, application_properties: { colour } })));
  const filter = rhea.filter.selector("colour = 'blue'");
  const receiver = receiverOf({ source: { address: 'colours', filter }, credit_window: 0 });
  await once(receiver.link, 'receiver_open');
  receiver.link.add_credit(5);
  receiver.link.drain_credit();
  await once(receiver.link, 'receiver_drained');
  assert.equal((await receiver.next()).message.body, 'blue');
}

async function requestAndReply() {
  const replies = receiverOf({ source: { dynamic: true } });
  await once(replies.link, 'receiver_open');
  await send('upper', { body: 'tea', correlation_id: 42, reply_to: replies.link.source.address });
  const { message } = await replies.next();
  assert.deepEqual([message.body, message.correlation_id], ['TEA', 42]);
}

(async () => {
  for (const exchange of [bodiesSurvive, outcomes, drainAndSelector, requestAndReply]) {
    await exchange();
  }
  connection.close();
  console.log('done');
})();
