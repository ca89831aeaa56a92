"""Run in COMET's environment: save a small untrained model, and print its scores for some rows.

Arguments: the encoder's folder, the folder to write, and the rows as JSON.
"""

import json
import sys
from pathlib import Path

import pytorch_lightning as lightning
import torch
import yaml
from comet.models import RegressionMetric

encoder, folder, rows = sys.argv[1], Path(sys.argv[2]), json.loads(sys.argv[3])
torch.manual_seed(0)
model = RegressionMetric(pretrained_model=encoder, hidden_sizes=[8], load_pretrained_weights=False)
trainer = lightning.Trainer(accelerator="cpu", logger=False, enable_checkpointing=False)
trainer.strategy.connect(model)
trainer.save_checkpoint(folder / "checkpoints" / "model.ckpt")
(folder / "hparams.yaml").write_text(yaml.safe_dump(dict(model.hparams)))
print(json.dumps(model.predict(rows, gpus=0, num_workers=0, progress_bar=False).scores))
