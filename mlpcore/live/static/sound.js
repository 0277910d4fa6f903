// Plays samples that Python has synthesised.

function playSound(view, sampleRate) {
  const samples = new Float32Array(view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength));
  const context = (globalThis.mlpcoreAudioContext ??= new AudioContext()); // Browsers limit their number.
  const buffer = new AudioBuffer({ length: samples.length, sampleRate });
  buffer.copyToChannel(samples, 0);
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(context.destination);
  context.resume();
  source.start();
}

