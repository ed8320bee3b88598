// Sends an order to the queue "orders", and prints the reply. Usage: node order.js HOST:PORT
import rhea from 'rhea';

const [host, port] = process.argv[2].split(':');
const connection = rhea.connect({ host, port });
const orders = connection.open_sender('orders');
// A dynamic source is a temporary queue, which goes with its link.
const replies = connection.open_receiver({ source: { dynamic: true } });

replies.once('receiver_open', () => {
  orders.send({
    durable: true,
    message_id: 'order-1',
    reply_to: replies.source.address,
    body: { item: 'tea', count: 3 },
  });
});
orders.on('accepted', () => console.log('The order is on disk.'));
replies.on('message', ({ message }) => {
  console.log(`${message.correlation_id}: ${message.body.item} costs ${message.body.cents} cents.`);
  connection.close();
});
