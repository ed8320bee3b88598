"""Uses each of the server's features through Proton, and fails if one behaves otherwise."""
import sys
import uuid

from proton import Message, char, float32, int32, symbol, timestamp, ubyte, ulong
from proton.handlers import MessagingHandler, TransactionHandler
from proton.reactor import Container, Copy, DurableSubscription, Selector
from proton.utils import BlockingConnection, LinkDetached, SyncRequestResponse

URL = sys.argv[1]
LOGIN = {"user": "ann", "password": "secret of ann", "allow_insecure_mechs": True}


def connect(container_id=None):
    container = Container()
    container.container_id = container_id or container.container_id
    return BlockingConnection(URL, timeout=120, container=container, **LOGIN)


def take(receiver):
    message = receiver.receive()
    receiver.accept()
    return message


def types_survive(connection):
    properties = {"byte": ubyte(200), "int": int32(-1), "long": ulong(2**63), "real": float32(1.5),
                  "when": timestamp(5), "name": symbol("x"), "letter": char("é"), "raw": b"\0\1"}
    bodies = ["żółw 🐢", b"\xff" * 700_000, "é" * 400_000, {"a": [1, {2: None}]}, [[1], 2], 7, None]
    sender = connection.create_sender("types")
    receiver = connection.create_receiver("types")
    for body in bodies:
        sent = Message(body, id=uuid.uuid4(), correlation_id=ulong(9), properties=properties,
                       durable=True, subject="s", annotations={symbol("x-opt-own"): "kept"})
        sender.send(sent)
        got = take(receiver)
        assert (got.body, got.id, got.correlation_id) == (body, sent.id, 9)
        assert got.annotations == {"x-opt-own": "kept"}, got.annotations
        assert got.properties == properties, got.properties
        assert type(got.properties["byte"]) is ubyte


def selectors_and_browsers(connection):
    sender = connection.create_sender("colours")
    for colour in ("red", "blue"):
        sender.send(Message(colour, properties={"colour": colour}))
    browser = connection.create_receiver("colours", name="browser", options=Copy())
    assert [browser.receive().body for _ in range(2)] == ["red", "blue"]
    blue = connection.create_receiver("colours", name="blue", options=Selector("colour = 'blue'"))
    assert take(blue).body == "blue"
    try:
        connection.create_receiver("colours", name="bad", options=Selector("colour ="))
        raise AssertionError("A malformed selector was taken.")
    except LinkDetached as refusal:
        assert refusal.condition == "amqp:invalid-field", refusal


def durable_subscriptions(connection):
    def subscribe(subscriber):
        return subscriber.create_receiver("topic://news", name="all", options=DurableSubscription())

    subscriber = connect("reader")
    subscribe(subscriber)
    subscriber.close()
    connection.create_sender("topic://news").send(Message("missed", durable=True))
    subscriber = connect("reader")
    assert take(subscribe(subscriber)).body == "missed"
    subscriber.close()


class Mover(MessagingHandler, TransactionHandler):
    """Moves a message in a transaction that it aborts, and then in one that it commits."""

    def __init__(self):
        super().__init__(prefetch=0, auto_accept=False)
        self.aborted = False

    def on_start(self, event):
        self.container = event.container
        self.connection = self.container.connect(URL, **LOGIN)
        self.receiver = self.container.create_receiver(self.connection, "from")
        self.sender = self.container.create_sender(self.connection, "to")
        self.container.declare_transaction(self.connection, handler=self)

    def on_transaction_declared(self, event):
        self.transaction = event.transaction
        self.receiver.flow(1)

    def on_message(self, event):
        self.transaction.send(self.sender, Message("second" if self.aborted else "first"))
        self.transaction.accept(event.delivery)
        self.transaction.commit() if self.aborted else self.transaction.abort()

    def on_transaction_aborted(self, event):
        self.aborted = True
        self.container.declare_transaction(self.connection, handler=self)

    def on_transaction_committed(self, event):
        self.connection.close()


def transactions(connection):
    connection.create_sender("from").send(Message("work", durable=True))
    Container(Mover()).run()
    assert take(connection.create_receiver("to")).body == "second"


def request_and_reply(connection):
    assert SyncRequestResponse(connection, "upper").call(Message("tea")).body == "TEA"


main = connect()
for exchange in (types_survive, selectors_and_browsers, durable_subscriptions, transactions, request_and_reply):
    exchange(main)
main.close()
print("done")
