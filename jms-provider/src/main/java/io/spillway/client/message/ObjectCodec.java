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

  static @Nullable Serializable deserialize(
      byte[] bytes, int offset, int length, TrustedClasses trusted) throws MessageFormatException {
    BodyFilter filter = new BodyFilter(trusted, length);
    try (ObjectInputStream in =
        new ContextStream(new ByteArrayInputStream(bytes, offset, length))) {
      // A stream's own filter would replace the JVM-wide one, which must keep its say.
      in.setObjectInputFilter(ObjectInputFilter.merge(filter, in.getObjectInputFilter()));
      return (Serializable) in.readObject();
    } catch (ClassNotFoundException e) {
      throw FormatErrors.causedBy(
          e,
          "The message's object needs the class "
              + e.getMessage()
              + ", which this thread's context class loader cannot find.");
    } catch (IOException | RuntimeException e) {
      String refusal = filter.refusal();
      throw FormatErrors.causedBy(
          e, refusal != null ? refusal : "Cannot deserialize the message's object: " + e);
    } catch (StackOverflowError e) {
      // No filter can foresee this: a set whose element contains itself is small and shallow.
      throw new MessageFormatException(
          "Cannot deserialize the message's object: it is nested too deeply, or contains itself.");
    }
  }

  /** Looks for classes where the application is, which in a container is not where we are. */
  private static final class ContextStream extends ObjectInputStream {
    private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();

    ContextStream(InputStream in) throws IOException {
      super(in);
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass descriptor)
        throws IOException, ClassNotFoundException {
      try {
        return Class.forName(descriptor.getName(), false, loader);
      } catch (ClassNotFoundException notInContext) {
        return super.resolveClass(descriptor);
      }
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
        return super.resolveProxyClass(names);
      }
    }
  }
}
