import java.io.*;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import org.apache.uima.UIMAFramework;
import org.apache.uima.analysis_engine.AnalysisEngine;
import org.apache.uima.analysis_engine.AnalysisEngineDescription;
import org.apache.uima.cas.CAS;
import org.apache.uima.cas.Feature;
import org.apache.uima.cas.impl.XmiCasDeserializer;
import org.apache.uima.cas.text.AnnotationFS;
import org.apache.uima.fit.factory.AggregateBuilder;
import org.apache.uima.fit.factory.AnalysisEngineFactory;
import org.apache.uima.resource.metadata.TypeSystemDescription;
import org.apache.uima.util.CasCreationUtils;
import org.apache.uima.util.XMLInputSource;

/**
 * Runs the Java annotator on documents and prints the annotations that each ends up with.
 *
 * <p>An input line is Name=value pairs with tabs. Capitalised names are the annotator's parameters.
 * The others: "files" (XMI, or raw UTF-16 units; with commas), "types" (a descriptor), "engine"
 * (uimafit, xml or none), "map" (a view to map in) and "threads". The answer is a line a file:
 * an error or "ok", then the annotations, with tabs.
 */
public class Drive {
  public static void main(String[] arguments) throws Exception {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = input.readLine()) != null; ) {
      Map<String, String> job = new HashMap<>();
      for (String pair : line.split("\t")) job.put(pair.split("=")[0], pair.split("=", 2)[1]);
      try {
        run(job);
      } catch (Exception error) {
        while (error.getCause() instanceof Exception) error = (Exception) error.getCause();
        for (String file : job.get("files").split(",")) System.out.println(oneLine(error));
      }
    }
  }

  static void run(Map<String, String> job) throws Exception {
    AnalysisEngineDescription description = describe(job);
    TypeSystemDescription types =
        UIMAFramework.getXMLParser().parseTypeSystemDescription(new XMLInputSource(job.get("types")));
    int threads = Integer.parseInt(job.getOrDefault("threads", "1"));
    AnalysisEngine engine =
        threads == 1
            ? UIMAFramework.produceAnalysisEngine(description)
            : UIMAFramework.produceAnalysisEngine(description, threads, 0);
    CAS first = CasCreationUtils.createCas(Arrays.asList(description, types));
    BlockingQueue<CAS> idle = new LinkedBlockingQueue<>(Arrays.asList(first));
    while (idle.size() < threads) {
      idle.add(CasCreationUtils.createCas(first.getTypeSystem(), null, null, null));
    }
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    List<Future<String>> results = new ArrayList<>();
    for (String file : job.get("files").split(",")) {
      AnalysisEngine used = "none".equals(job.get("engine")) ? null : engine;
      results.add(pool.submit(() -> process(file, used, idle)));
    }
    pool.shutdown();
    for (Future<String> result : results) System.out.println(result.get());
  }

  static AnalysisEngineDescription describe(Map<String, String> job) throws Exception {
    List<Object> settings = new ArrayList<>();
    job.forEach(
        (name, value) -> {
          if (Character.isUpperCase(name.charAt(0))) {
            settings.addAll(Arrays.asList(name, typed(value)));
          }
        });
    AnalysisEngineDescription description =
        "xml".equals(job.get("engine"))
            ? AnalysisEngineFactory.createEngineDescription(
                "cassis.segmenter.RemoteSegmenter", settings.toArray())
            : AnalysisEngineFactory.createEngineDescription(
                cassis.segmenter.RemoteSegmenter.class, settings.toArray());
    if (!job.containsKey("map")) return description;
    AggregateBuilder builder = new AggregateBuilder();
    builder.add(description, CAS.NAME_DEFAULT_SOFA, job.get("map"));
    return builder.createAggregateDescription();
  }

  /** As a piper file does it. */
  static Object typed(String value) {
    if (value.contains(",")) return value.split(",");
    if (value.matches("true|false")) return Boolean.valueOf(value);
    return value.matches("-?\\d+") ? Integer.valueOf(value) : value;
  }

  static String process(String file, AnalysisEngine engine, BlockingQueue<CAS> idle)
      throws InterruptedException {
    CAS cas = idle.take();
    String status = "ok";
    try {
      cas.reset();
      byte[] data = Files.readAllBytes(Paths.get(file));
      if (file.endsWith(".xmi")) XmiCasDeserializer.deserialize(new ByteArrayInputStream(data), cas);
      else cas.setDocumentText(ByteBuffer.wrap(data).asCharBuffer().toString());
      if (engine != null) engine.process(cas);
    } catch (Exception error) {
      status = oneLine(error);
    }
    String result = status + "\t" + String.join("\t", annotations(cas));
    idle.add(cas);
    return result;
  }

  static List<String> annotations(CAS cas) {
    List<String> found = new ArrayList<>();
    for (Iterator<CAS> views = cas.getViewIterator(); views.hasNext(); ) {
      CAS view = views.next();
      for (AnnotationFS each : view.getAnnotationIndex()) {
        Set<String> values = new TreeSet<>();
        for (Feature feature : each.getType().getFeatures()) {
          if (feature.getRange().isPrimitive()) {
            values.add(feature.getShortName() + "=" + each.getFeatureValueAsString(feature));
          }
        }
        found.add(view.getViewName() + " " + each.getType() + " " + String.join(" ", values));
      }
    }
    Collections.sort(found);
    return found;
  }

  static String oneLine(Exception error) {
    return error.toString().replaceAll("\\s+", " ");
  }
}
