package io.spillway.client.message;

import jakarta.jms.MessageFormatException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** Java serialization for object messages. No other class deserializes. */
final class ObjectCodec {
  private ObjectCodec() {}

  static byte[] serialize(Serializable object) throws MessageFormatException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(object);
    } catch (IOException e) {
      throw FormatErrors.causedBy(
          e, "Cannot serialize the " + object.getClass().getTypeName() + ": " + e);
    }
    return bytes.toByteArray();
  }

  /**
   * Reads an object.
   *
   * @param trusted null for bytes that never left this process, to which no limit applies
   */
  static @Nullable Serializable deserialize(
      byte[] bytes, int offset, int length, @Nullable TrustedClasses trusted)
      throws MessageFormatException {
    var source = new ByteArrayInputStream(bytes, offset, length);
    try {
      return read(
          source,
          trusted == null
              ? null
              : new BodyFilter(trusted, bytes, offset, length, () -> length - source.available()));
    } catch (StackOverflowError e) {
      // No filter can foresee this: a set whose element contains itself is small and shallow.
      throw new MessageFormatException(
          "Cannot deserialize the message's object: it is nested too deeply, or contains itself.");
    }
  }

  private static @Nullable Serializable read(InputStream source, @Nullable BodyFilter filter)
      throws MessageFormatException {
    try (ObjectInputStream in = new ContextStream(source, filter)) {
      return (Serializable) in.readObject();
    } catch (ClassNotFoundException e) {
      throw missing(e);
    } catch (IOException | RuntimeException e) {
      if (e.getCause() instanceof ClassNotFoundException cause) {
        throw missing(cause);
      }
      String refusal = filter == null ? null : filter.refusal();
      throw FormatErrors.causedBy(
          e, refusal != null ? refusal : "Cannot deserialize the message's object: " + e);
    }
  }

  private static MessageFormatException missing(ClassNotFoundException e) {
    return FormatErrors.causedBy(
        e,
        "The message's object needs the class %s, which this thread's context class loader cannot find."
            .formatted(e.getMessage()));
  }

  /** Loads classes with the thread's context class loader, which in a container is not ours. */
  private static final class ContextStream extends ObjectInputStream {
    private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final @Nullable BodyFilter filter;

    ContextStream(InputStream in, @Nullable BodyFilter filter) throws IOException {
      super(in);
      this.filter = filter;
      if (filter != null) {
        // A stream's own filter would replace the JVM-wide filter, so the two are merged.
        setObjectInputFilter(ObjectInputFilter.merge(filter, getObjectInputFilter()));
        enableResolveObject(true);
      }
    }

    @Override
    protected @Nullable Object resolveObject(@Nullable Object object) throws IOException {
      if (filter != null) {
        filter.checkObject(object);
      }
      return object;
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass descriptor)
        throws IOException, ClassNotFoundException {
      try {
        return Class.forName(descriptor.getName(), false, loader);
      } catch (ClassNotFoundException notInContext) {
        try {
          return super.resolveClass(descriptor);
        } catch (ClassNotFoundException e) {
          throw deferred(e);
        }
      }
    }

    /** The stream reads on past a missing class, unless it is told of it by an IOException. */
    private ClassNotFoundException deferred(ClassNotFoundException missing) throws IOException {
      if (filter != null && !filter.maySkipMissingClass()) {
        throw new IOException(missing);
      }
      return missing;
    }

    @Override
    @SuppressWarnings("deprecation") // Only the class is wanted; serialization makes the instance.
    protected Class<?> resolveProxyClass(String[] names)
        throws IOException, ClassNotFoundException {
      try {
        Class<?>[] interfaces = new Class<?>[names.length];
        for (int i = 0; i < names.length; i++) {
          interfaces[i] = Class.forName(names[i], false, loader);
        }
        return Proxy.getProxyClass(loader, interfaces);
      } catch (ClassNotFoundException | IllegalArgumentException notInContext) {
        try {
          return super.resolveProxyClass(names);
        } catch (ClassNotFoundException e) {
          throw deferred(e);
        }
      }
    }
  }
}
