package io.spillway.protocol.foreign;

import io.spillway.link.AssignedConsumer.Assignment;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.link.BrowserLink;
import io.spillway.link.Delivery;
import io.spillway.link.HostSession;
import io.spillway.message.Address;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A browser, which is sent a page whenever it has room for more. Its messages have the ids 1, 2 and
 * so on. Owned by the client's executor.
 */
public abstract class ForeignBrowser extends Receiver {
  private final HostSession session;
  private final Address queue;
  private final @Nullable String selector;
  private final CompletableFuture<Void> recalled;
  private @Nullable BrowserLink pages;
  private long nextKey;
  private long sent;

  // A recall cannot fail, and a wake-up only queues a task for the executor that runs this.
  @SuppressWarnings({"FutureReturnValueIgnored", "this-escape"})
  protected ForeignBrowser(
      ClientContext<?> context,
      MessageWriter writer,
      HostSession session,
      Address queue,
      @Nullable String selector) {
    super(context, writer);
    this.session = session;
    this.queue = queue;
    this.selector = selector;
    session.openBrowser(queue, selector, 0, bytes -> false); // It checks the selector.
    this.recalled = session.recallPrefetched(queue);
    recalled.thenRun(this::wake);
  }

  /**
   * Tells whether the client can take a message now.
   *
   * @param withinPage whether it has been read already, and must be read again if it is not sent
   */
  protected abstract boolean hasRoom(boolean withinPage);

  /** Learns that no message is left. Unless it stops, a later turn looks for newer ones. */
  protected abstract void onEnd();

  protected final long sent() {
    return sent;
  }

  @Override
  protected final boolean sendNext(LongPredicate admit) {
    if (!recalled.isDone() || !hasRoom(false)) {
      return false;
    }
    pages = pages != null ? pages : session.openBrowser(queue, selector, nextKey, admit);
    List<Delivery> page = pages.nextPage();
    String name = queue.isTemporary() ? null : queue.name();
    for (Delivery delivery : page) {
      boolean hasRoom = hasRoom(true);
      nextKey = hasRoom ? delivery.key() + 1 : nextKey;
      if (!hasRoom || !send(new Assignment(sent + 1, delivery, name, false, false))) {
        pages = null; // The rest of the page is read again in a later turn.
        return false;
      }
    }
    if (waitsForRoom()) {
      pages = null; // The refusal has ended it.
    } else if (page.isEmpty()) {
      pages = null;
      onEnd();
    }
    return !page.isEmpty();
  }

  @Override
  protected void onSent(Assignment assignment) {
    sent++;
  }

  @Override
  protected final void onUnsent(long id, BrokerException failure) {
    if (failure.reason() != Reason.BODY_GONE) {
      throw failure;
    }
  }

  @Override
  protected final void withdraw() {}
}
