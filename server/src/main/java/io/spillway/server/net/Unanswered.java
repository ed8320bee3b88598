package io.spillway.server.net;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import java.util.ArrayList;
import java.util.List;

/**
 * One session's requests that have been submitted and may not be durable yet. All are submitted
 * before any is waited for, so they share a sync. Owned by the session's lane.
 */
final class Unanswered {
  private record Submitted(Frame request, Completion completion, FrameWriter reply) {}

  private final Outbound out;
  private final List<Submitted> submitted = new ArrayList<>(0);

  Unanswered(Outbound out) {
    this.out = out;
  }

  /** Keeps a reply until its work is complete, if the client wants one. */
  void add(Frame request, Completion completion, FrameWriter reply) {
    if (request.request() != 0) {
      submitted.add(new Submitted(request, completion, reply));
    }
  }

  boolean isEmpty() {
    return submitted.isEmpty();
  }

  /** Waits until what has been submitted is durable, and says so. */
  void answerAll() {
    if (submitted.isEmpty()) {
      return;
    }
    for (Submitted each : submitted) {
      FrameWriter answer = each.reply();
      try {
        each.completion().await();
      } catch (BrokerException e) {
        answer = Answers.refusal(each.request(), e);
      }
      out.add(answer);
    }
    submitted.clear();
    out.flush();
  }
}
