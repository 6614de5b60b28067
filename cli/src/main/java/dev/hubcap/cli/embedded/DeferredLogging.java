package dev.hubcap.cli.embedded;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.Logger;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.helpers.NOPMDCAdapter;
import org.slf4j.helpers.SubstituteLogger;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/**
 * Hands out loggers that do nothing until {@link Logs#toFile} connects them to Log4j. Starting
 * Log4j takes half a second, which a short command need not spend. The launcher selects this
 * provider with {@code -Dslf4j.provider}.
 */
public final class DeferredLogging implements SLF4JServiceProvider {
  private static final Map<String, SubstituteLogger> WAITING = new HashMap<>();
  private static @Nullable ILoggerFactory target;

  private final IMarkerFactory markers = new BasicMarkerFactory();
  private final MDCAdapter context = new NOPMDCAdapter();

  static synchronized void connect(ILoggerFactory factory) {
    target = factory;
    WAITING.forEach((name, logger) -> logger.setDelegate(factory.getLogger(name)));
    WAITING.clear();
  }

  private static synchronized Logger logger(String name) {
    return target == null
        ? WAITING.computeIfAbsent(name, key -> new SubstituteLogger(key, null, true))
        : target.getLogger(name);
  }

  @Override
  public ILoggerFactory getLoggerFactory() {
    return DeferredLogging::logger;
  }

  @Override
  public IMarkerFactory getMarkerFactory() {
    return markers;
  }

  @Override
  public MDCAdapter getMDCAdapter() {
    return context;
  }

  @Override
  public String getRequestedApiVersion() {
    return "2.0.99";
  }

  @Override
  public void initialize() {}
}
