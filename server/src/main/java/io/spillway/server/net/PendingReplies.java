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
final class PendingReplies {
  private record Submitted(Frame request, Completion completion, FrameWriter reply) {}

  private final Outbound out;
  private final Intake intake;
  private final List<Frame> kept = new ArrayList<>(0);
  private final List<Submitted> submitted = new ArrayList<>(0);

  PendingReplies(Outbound out, Intake intake) {
    this.intake = intake;
    this.out = out;
  }

  /** Keeps a reply until its work is complete, if the client wants one. */
  void add(Frame request, Completion completion, FrameWriter reply) {
    if (request.request() != 0) {
      submitted.add(new Submitted(request, completion, reply));
    }
  }

  /** Gives back a frame's memory, but not while its message is held here, waiting for a sync. */
  void release(Frame frame) {
    if (frame.payload().length > 0 && !submitted.isEmpty()) {
      kept.add(frame);
    } else {
      intake.release(frame);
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
    try {
      submitted.forEach(each -> out.add(answerTo(each)));
    } finally {
      submitted.clear();
      kept.forEach(intake::release);
      kept.clear();
    }
    out.flush();
  }

  private static FrameWriter answerTo(Submitted work) {
    try {
      work.completion().await();
      return work.reply();
    } catch (BrokerException e) {
      return Answers.refusal(work.request(), e);
    }
  }
}
