package io.spillway.protocol.openwire;

import static java.util.Objects.requireNonNullElse;

import io.spillway.admin.AdminException;
import io.spillway.admin.QueueRef;
import io.spillway.config.Printable;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.message.Address;
import io.spillway.protocol.BrokerThreads.Pool;
import io.spillway.protocol.foreign.Host;
import io.spillway.protocol.foreign.Pending;
import io.spillway.protocol.foreign.Temporaries;
import io.spillway.protocol.openwire.codec.Failure;
import io.spillway.protocol.openwire.message.Destinations;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.command.RemoveSubscriptionInfo;

/** Creates and deletes destinations and subscriptions for one client. Owned by its executor. */
final class ClientDestinations {
  private final Login login;
  private final Sessions sessions;
  private final Temporaries temporaries;

  ClientDestinations(Login login, Sessions sessions) {
    this.login = login;
    this.sessions = sessions;
    this.temporaries = new Temporaries(login);
  }

  void handle(Request request, DestinationInfo info) {
    ActiveMQDestination destination = info.getDestination();
    Address address = Destinations.addressOf(destination);
    if (destination.isTemporary()) {
      checkOwn(destination);
      if (info.isAddOperation()) {
        temporaries.create(address);
      } else {
        temporaries.delete(address);
      }
      request.answer();
    } else if (info.isAddOperation()) {
      sessions.get(Sessions.CONNECTIONS_OWN).host.checkDestination(address);
      request.answer();
    } else {
      deleteQueue(request, address);
    }
  }

  /** A client makes up these names itself, so it could otherwise take one that is another's. */
  private void checkOwn(ActiveMQDestination temporary) {
    String name = temporary.getPhysicalName();
    if (temporary.isComposite()
        || name.lastIndexOf(':') != login.id().length()
        || !name.startsWith(login.id())) {
      throw new BrokerException(
          Reason.INVALID_DESTINATION,
          "Temporary destination " + Printable.quote(name) + " is another connection's.");
    }
  }

  /** Serves {@code destroyDestination} as the operator's action that it is, with its right. */
  private void deleteQueue(Request request, Address address) {
    if (address.kind() != Address.Kind.QUEUE) {
      throw new BrokerException(
          Reason.INVALID_DESTINATION,
          "A topic cannot be destroyed. Unsubscribe from its durable subscriptions.");
    }
    Host host = login.host();
    String from = login.wire().socket().address();
    Runnable delete =
        () -> host.broker().adminAs(login.user(), from).delete(QueueRef.named(address.name()));
    var deletion = new Pending<Void>(() -> host.threads().call(Pool.LONG_ADMIN, delete));
    login.lines().run(this, request, () -> answer(request, deletion));
  }

  private static void answer(Request request, Pending<Void> deletion) {
    try {
      deletion.get();
      request.answer();
    } catch (AdminException e) {
      Failure.Kind kind =
          switch (e.reason()) {
            case FORBIDDEN -> Failure.Kind.SECURITY;
            case NOT_FOUND -> Failure.Kind.INVALID_DESTINATION;
            default -> Failure.Kind.GENERAL;
          };
      request.refuse(new Failure(kind, String.valueOf(e.getMessage())));
    }
  }

  void unsubscribe(RemoveSubscriptionInfo info) {
    if (info.getClientId() != null && !info.getClientId().equals(login.info().getClientId())) {
      throw new BrokerException(
          Reason.INVALID_DESTINATION,
          "A connection can remove only the subscriptions of its own client id.");
    }
    login.link().unsubscribe(requireNonNullElse(info.getSubscriptionName(), ""));
  }

  void releaseAccounts() {
    temporaries.releaseAccounts();
  }
}
