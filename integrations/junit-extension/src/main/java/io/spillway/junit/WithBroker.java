package io.spillway.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Gives each test an empty broker of its own, through parameters of the types {@link TestBroker},
 * {@code ConnectionFactory} (in any of its forms) and {@code JMSContext}.
 *
 * <p>A test shares its broker with its constructor and its {@code BeforeEach} and {@code AfterEach}
 * methods. If a {@code BeforeAll} method asks for one, that one serves the whole class.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(SpillwayExtension.class)
@SuppressWarnings("exports") // Only JUnit needs the extension class.
public @interface WithBroker {
  /**
   * Settings, each as {@code key=value}. Those on a method or a nested class add to those around
   * it, and always get a broker apart from theirs.
   */
  String[] value() default {};
}
