package io.spillway.ra.connect;

import jakarta.resource.spi.InvalidPropertyException;
import java.beans.IntrospectionException;
import java.beans.PropertyDescriptor;
import org.jspecify.annotations.Nullable;

/** Reads the text that a container passes for a property, and builds the errors about it. */
public final class PropertyText {
  private PropertyText() {}

  /** Drops the white space that XML leaves around a value. An empty value counts as none. */
  public static @Nullable String text(@Nullable String value) {
    return value == null || value.isBlank() ? null : value.strip();
  }

  /**
   * For a property with two names. A container may set both, and the one that was left out must not
   * undo the other.
   */
  public static @Nullable String textOr(@Nullable String value, @Nullable String current) {
    return text(value) == null ? current : text(value);
  }

  /** Returns an error that reads "Property 'NAME' PROBLEM". */
  public static InvalidPropertyException invalid(String name, String problem) {
    var refusal = new InvalidPropertyException("Property '" + name + "' " + problem);
    try {
      refusal.setInvalidPropertyDescriptors(
          new PropertyDescriptor[] {new PropertyDescriptor(name, null, null)});
    } catch (IntrospectionException e) {
      refusal.addSuppressed(e);
    }
    return refusal;
  }

  /** Returns an error that quotes the exception with which a value was refused. */
  public static InvalidPropertyException refused(String name, Exception cause) {
    InvalidPropertyException refusal = invalid(name, "was refused. " + cause.getMessage());
    refusal.initCause(cause);
    return refusal;
  }
}
