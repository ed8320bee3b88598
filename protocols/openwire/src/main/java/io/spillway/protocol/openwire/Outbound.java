package io.spillway.protocol.openwire;

import io.spillway.protocol.openwire.codec.Dispatchable;
import io.spillway.protocol.openwire.codec.Failure;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.ConsumerId;

/** A frame on its way to a client. It is encoded in its turn, by the thread that writes it. */
sealed interface Outbound {
  /** The server's own {@code WireFormatInfo}. */
  record Greeting() implements Outbound {}

  record Plain(Command command) implements Outbound {}

  /** The answer to a command that has failed. */
  record Refused(int commandId, Failure failure) implements Outbound {}

  /** A failure that no call is waiting for. The client tells its {@code ExceptionListener}. */
  record Unanswered(Failure failure) implements Outbound {}

  /** A message, of about so many bytes. */
  record Dispatch(
      ConsumerId consumer, ActiveMQDestination destination, Dispatchable message, int bytes)
      implements Outbound {}
}
