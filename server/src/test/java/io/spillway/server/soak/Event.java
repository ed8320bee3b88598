package io.spillway.server.soak;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.PrintWriter;
import java.io.Serializable;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;

/** What a soaked process tells the test. It goes through a pipe, so a kill loses none of it. */
sealed interface Event extends Serializable {
  /** One message in one queue or subscription. */
  record Copy(long id, String subscription) implements Serializable {}

  /**
   * A message that a unit of work sends.
   *
   * @param expendable whether a purge, a full queue or expiry may rightly discard it
   */
  record Sent(Copy copy, boolean persistent, boolean expendable) implements Serializable {}

  /**
   * A message that a unit of work takes.
   *
   * @param sequence names the messages that must be taken in the order of their ids; may be empty
   */
  record Received(Copy copy, String sequence) implements Serializable {}

  /** A unit of work is about to be committed, and is in doubt until its {@link Outcome}. */
  record Attempt(long unit, List<Sent> sent, List<Received> received) implements Event {}

  record Outcome(long unit, boolean committed) implements Event {}

  /** A remote session has moved on, so the unit's automatic acknowledgement is on the socket. */
  record AcknowledgementSent(long unit) implements Event {}

  /** An operator closes a connection, whose last acknowledgements may not have been read. */
  record LinkCut() implements Event {}

  /** A message came without the redelivered flag. */
  record FirstDelivery(Copy copy) implements Event {}

  record Ready() implements Event {}

  /** Every queue has been emptied. */
  record Drained() implements Event {}

  /** What the broker's process uses, the heap after a full collection. */
  record Usage(long heapBytes, long diskBytes, long messages, long messageBytes) implements Event {}

  /** Something has happened that shows how much the run covers. */
  record Tally(String what, long count) implements Event {}

  record Fault(String description) implements Event {
    static Fault of(Throwable thrown) {
      var trace = new StringWriter();
      thrown.printStackTrace(new PrintWriter(trace));
      return new Fault(trace.toString());
    }
  }

  /** Returns once it has left the process. */
  default void report() {
    Pipe.write(this);
  }

  /** The process's standard output. */
  final class Pipe {
    private static ObjectOutputStream out;

    private Pipe() {}

    private static synchronized void write(Event event) {
      try {
        if (out == null) {
          out =
              new ObjectOutputStream(
                  new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
        }
        out.writeObject(event);
        out.flush();
        out.reset();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
