package io.spillway.server.soak;

import io.spillway.admin.AdminException;
import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.TransactionRolledBackException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import javax.transaction.xa.XAException;

/** Plays one short episode after another. An error that the manual does not foretell is a fault. */
abstract class Worker {
  private static final int EPISODE_MINUTES = 3;
  private static final Pattern CLOSED =
      Pattern.compile("administrator asked|is closed|has been closed|was closed while it waited");

  final Workload workload;
  final SplittableRandom random;

  Worker(Workload workload, SplittableRandom random) {
    this.workload = workload;
    this.random = random;
  }

  abstract void episode() throws JMSException, XAException, InterruptedException;

  final void run(int pauseMillis) {
    try {
      while (workload.pause(random.nextInt(pauseMillis))) {
        CompletableFuture<Void> ended = watch(Thread.currentThread());
        try {
          episode();
        } catch (JMSException | XAException | RuntimeException e) {
          judge(e);
        }
        ended.complete(null);
      }
    } catch (InterruptedException e) {
      Event.Fault.of(e).report();
    }
  }

  private static CompletableFuture<Void> watch(Thread thread) {
    var ended = new CompletableFuture<Void>();
    ended
        .orTimeout(EPISODE_MINUTES, TimeUnit.MINUTES)
        .whenComplete(
            (nothing, timeout) -> {
              if (timeout != null) {
                var stuck = new AssertionError(thread.getName() + " is stuck.");
                stuck.setStackTrace(thread.getStackTrace());
                Event.Fault.of(stuck).report();
              }
            });
    return ended;
  }

  final void judge(Exception thrown) {
    String kind = foretold(thrown);
    (kind == null ? Event.Fault.of(thrown) : new Event.Tally(kind, 1)).report();
  }

  private String foretold(Exception thrown) {
    String text = String.valueOf(thrown.getMessage());
    if (text.contains("diskFloor")) {
      return "refusals at the disk floor";
    } else if (thrown instanceof ResourceAllocationException) {
      return "other refusals";
    } else if (thrown instanceof AdminException admin
        && (admin.reason() == AdminException.Reason.CONFLICT
            || admin.reason() == AdminException.Reason.NOT_FOUND)) {
      return "refused admin calls";
    } else if (CLOSED.matcher(text).find() || workload.isRemote() && isOfALostLink(thrown)) {
      return "calls that lost their link";
    }
    return null;
  }

  private static boolean isOfALostLink(Exception thrown) {
    return thrown instanceof TransactionRolledBackException
        || thrown instanceof jakarta.jms.IllegalStateException
        || String.valueOf(thrown.getMessage()).endsWith("The message was not sent.")
        || thrown instanceof JMSException jms && "OUTCOME_UNKNOWN".equals(jms.getErrorCode())
        || thrown instanceof AdminException admin
            && admin.reason() == AdminException.Reason.UNAVAILABLE
        || thrown instanceof XAException xa
            && (xa.errorCode == XAException.XAER_RMFAIL
                || xa.errorCode == XAException.XA_RBCOMMFAIL);
  }

  final boolean oneIn(int times) {
    return random.nextInt(times) == 0;
  }

  final <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Returns a number of which every order of magnitude is as likely. */
  final int between(int least, int most) {
    return (int) (least * Math.pow((double) most / least, random.nextDouble()));
  }
}
