"""Answers each order on the queue "orders" with its price. Usage: worker.py HOST:PORT"""
import sys

from proton import Message
from proton.handlers import MessagingHandler
from proton.reactor import Container


class Worker(MessagingHandler):
    def on_start(self, event):
        connection = event.container.connect(sys.argv[1])
        event.container.create_receiver(connection, "orders")
        # With no address, a sender takes each message to the one that the message names.
        self.replies = event.container.create_sender(connection, None)

    def on_message(self, event):
        order = event.message
        price = {"item": order.body["item"], "cents": 250 * order.body["count"]}
        self.replies.send(Message(address=order.reply_to, correlation_id=order.id, body=price))
        # Proton accepts the order when this method returns.


Container(Worker()).run()
