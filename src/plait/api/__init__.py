"""What Python callers, the command line and the server all call.

Job          Start at                             Which use
Translating  models, documents, serving           outputs
Training     training, demo                       order, fine_tuning, corpora, monolingual,
                                                  judging, workspace, progress
Scoring      scoring, analysis, combining         inputs
Studies      relations, rsa, perturbing, probing  treebanks, study_inputs, probe_trials
"""
