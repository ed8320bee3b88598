"""Answers each request on the queue "quotes". Usage: quotes.py HOST PORT"""

import sys
import threading

import stomp

PRICES = {"tea": 3, "coffee": 4}


class Quotes(stomp.ConnectionListener):
    def on_message(self, request):
        item = request.body
        answer = f"{item} costs {PRICES[item]}" if item in PRICES else f"{item} is not sold"
        headers = {"correlation-id": request.headers.get("correlation-id", "")}
        connection.send(request.headers["reply-to"], answer, headers=headers)
        connection.ack(request.headers["ack"])

    def on_error(self, frame):
        print(frame.body, file=sys.stderr)

    def on_disconnected(self):
        disconnected.set()


disconnected = threading.Event()
# Without a content-length, a JMS consumer gets a TextMessage.
connection = stomp.Connection12(
    [(sys.argv[1], int(sys.argv[2]))], heartbeats=(10000, 10000), auto_content_length=False
)
connection.set_listener("quotes", Quotes())
connection.connect(wait=True)
connection.subscribe("/queue/quotes", id="1", ack="client-individual")
disconnected.wait()
