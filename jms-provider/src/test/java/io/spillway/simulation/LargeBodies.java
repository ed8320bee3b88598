package io.spillway.simulation;

import io.spillway.link.BodyLink;
import io.spillway.link.BodyUpload;
import io.spillway.link.Completion;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import io.spillway.message.BodyPointer;
import io.spillway.message.EncodedMessage;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** What a client does with the bodies that lie in files of their own. */
record LargeBodies(BodyLink link, int threshold) {
  /** Sends a message whole, or if it is large, perhaps uploads its body in pieces first. */
  Completion send(SessionLink session, EncodedMessage message, SplittableRandom random) {
    if (message.bodyLength() <= threshold || random.nextBoolean()) {
      return session.send(message.destination(), message);
    }
    // An upload may not know yet that its message will be persistent.
    boolean persistent = message.persistent() && random.nextInt(4) > 0;
    try (BodyUpload upload = link.upload(message.destination(), persistent)) {
      for (int at = message.bodyOffset(); at < message.size(); ) {
        int length = Math.min(message.size() - at, 1 + random.nextInt(message.bodyLength()));
        await(upload.write(message.bytes(), at, length));
        at += length;
      }
      return session.send(message.destination(), message.withBodyPointer(await(upload.finish())));
    }
  }

  /** Returns a delivery with its body in its message. */
  Delivery whole(Delivery delivery) {
    BodyPointer body = delivery == null ? null : delivery.message().bodyPointer();
    if (body == null) {
      return delivery;
    }
    int length = (int) body.length();
    byte[] bytes = delivery.message().copyOfHead(length);
    await(link.read(body, 0, bytes, bytes.length - length, length));
    return new Delivery(
        delivery.queueId(), delivery.key(), EncodedMessage.parse(bytes), delivery.deliveryCount());
  }

  static <T> T await(CompletableFuture<T> result) {
    try {
      return result.join();
    } catch (CompletionException e) {
      throw (RuntimeException) e.getCause();
    }
  }
}
