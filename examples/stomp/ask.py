"""Asks for one quote, and prints the answer. Usage: ask.py HOST PORT ITEM"""

import queue
import sys

import stomp


class Answers(stomp.ConnectionListener):
    def on_message(self, frame):
        answers.put(frame.body)

    on_error = on_message


answers = queue.Queue()
connection = stomp.Connection12([(sys.argv[1], int(sys.argv[2]))], auto_content_length=False)
connection.set_listener("answers", Answers())
connection.connect(wait=True)
connection.subscribe("/temp-queue/answers", id="1")
connection.send(
    "/queue/quotes", sys.argv[3], headers={"reply-to": "/temp-queue/answers", "persistent": "true"}
)
print(answers.get(timeout=60))
connection.disconnect()
