package io.spillway.benchmarks.load;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Makes numbered messages, and checks them. Each has random bytes and three properties. */
final class Parcels {
  static final int KIB = 1024;

  /** A body is a stretch of the noise, which starts at one of so many places. */
  private static final int PLACES = 1 << 20;

  private final int bodyBytes;
  private final byte[] noise;

  Parcels(int bodyBytes) {
    this.bodyBytes = bodyBytes;
    this.noise = new byte[PLACES + bodyBytes];
    new SplittableRandom(0).nextBytes(noise);
  }

  Message wrap(Session session, long number) throws JMSException {
    BytesMessage parcel = session.createBytesMessage();
    parcel.setLongProperty("number", number);
    parcel.setStringProperty("depot", "north");
    parcel.setBooleanProperty("fragile", number % 5 == 0);
    parcel.writeBytes(noise, place(number), bodyBytes);
    return parcel;
  }

  /** Returns a checker for one consumer's thread. */
  Checker checker() {
    return new Checker();
  }

  private static int place(long number) {
    return (int) (number * 1031 % PLACES);
  }

  final class Checker {
    private final byte[] body = new byte[bodyBytes + 1];

    /** Returns a message's number, or throws if its body is not the one that was sent. */
    long unwrap(Message parcel) throws JMSException {
      long number = parcel.getLongProperty("number");
      int length = Math.max(0, ((BytesMessage) parcel).readBytes(body));
      if (!Arrays.equals(body, 0, length, noise, place(number), place(number) + bodyBytes)) {
        throw new IllegalStateException("The body of message " + number + " has changed.");
      }
      return number;
    }

    /** Throws unless this is the message with that number. */
    void expect(@Nullable Message parcel, long number) throws JMSException {
      if (parcel == null || unwrap(parcel) != number) {
        throw new IllegalStateException("Message " + number + " is missing or out of order.");
      }
    }
  }
}
